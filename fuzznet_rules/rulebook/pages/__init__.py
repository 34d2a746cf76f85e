"""Writes the pages of each edition's book."""
