"""Checks the names and types of one edition. Its results sit beside the syntax tree, in an `Analysis`."""
