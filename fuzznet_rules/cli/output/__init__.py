"""Writes results and progress to the terminal."""
