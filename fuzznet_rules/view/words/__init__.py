"""A position, a move or a result in words."""
