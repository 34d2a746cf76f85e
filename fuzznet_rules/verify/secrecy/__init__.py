"""Settles whether the moves on offer give a secret away.

Two games *look the same* to a seat if it has seen the same of them from the start: each view, who had each move, and as
much of the move as isn't veiled. Wherever it is that seat's move in both, they must offer it the same moves. `in_step`
proves that place by place. Where it can't, `two_runs` puts each whole turn to the solver.
"""
