"""The players of simulated games."""
