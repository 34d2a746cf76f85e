"""Plays the games of an experiment, here or on a cluster, and counts what happens."""
