"""Lowers statements and moves, and wraps a turn in what every game shares."""
