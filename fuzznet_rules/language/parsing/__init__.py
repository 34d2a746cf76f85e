"""Turns the text of a rule file into a syntax tree, or into errors that say how to mend it."""
