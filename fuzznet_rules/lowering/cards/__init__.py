"""Lays out the piles, and lowers the statements that move cards."""
