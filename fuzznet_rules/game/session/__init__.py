"""A game that people are playing: its turns, its history and its record."""
