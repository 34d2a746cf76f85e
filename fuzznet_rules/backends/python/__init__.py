"""The reference back end: the IR as generated Python."""
