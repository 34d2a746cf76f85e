"""The game at the terminal, in `fuzznet play`."""
