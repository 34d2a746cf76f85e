"""All that one seat sees of a position."""
