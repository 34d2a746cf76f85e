"""What the rules' pictures show of a position."""
