"""Turns what was counted into figures, sentences and tables."""
