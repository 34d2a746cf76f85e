"""Lowers what is asked about a game: claims, odds, measures and ratings."""
