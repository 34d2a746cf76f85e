"""One edition, player count and settings, lowered to a small program over integers."""
