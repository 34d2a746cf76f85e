"""Proves things of every position: by induction over turns, or by visiting them all."""
