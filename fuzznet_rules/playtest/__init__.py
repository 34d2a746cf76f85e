"""Bots, statistics, exact odds and sweeps."""
