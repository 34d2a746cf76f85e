"""Exact chances, for the odds tables in the rules."""
