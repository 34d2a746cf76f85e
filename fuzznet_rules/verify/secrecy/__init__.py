"""Settles whether the moves on offer give a secret away.

Two games *look the same* to a seat if the rests before this turn do, and it has seen the same of the turn so far: each
view, who had each move, and as much of the move as isn't veiled. Set-up counts as a turn. Wherever it is that seat's
move in both, they must offer it the same moves.
"""
