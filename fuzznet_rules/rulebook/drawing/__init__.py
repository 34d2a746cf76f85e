"""Chooses the pictures and charts of a book, and draws them."""
