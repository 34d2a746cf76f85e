"""What a seat has seen of a game, and guesses at what it hasn't."""
