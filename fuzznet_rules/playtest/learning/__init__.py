"""A bot that learns a game by playing itself, from the rules alone.

`senses` and `traits` say what it reads of a position and of a move. `network` and `policy` turn those into a choice,
`self_play` improves it, and `lessons` keeps what has been learnt.
"""
