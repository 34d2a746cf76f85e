"""Integer terms, their bit-vector encoding, and budgeted checks. It knows nothing of games."""
