"""Compares two versions of a rule set: what they say, how they play and what is true of them."""
