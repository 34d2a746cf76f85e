"""Games and positions, stepping through them, and moves as people write them."""
