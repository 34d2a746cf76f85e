"""What a seat sees of a position, in words and in scenes."""
