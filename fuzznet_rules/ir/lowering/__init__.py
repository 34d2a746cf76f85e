"""Lowers checked rules to the IR, by evaluating all that is known before the game starts."""
