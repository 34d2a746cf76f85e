"""Runs a program: as generated Python, which is the reference, or as native code."""
