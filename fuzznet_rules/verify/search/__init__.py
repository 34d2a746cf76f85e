"""Finds games by playing them, with the dice under its control."""
