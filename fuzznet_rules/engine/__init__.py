"""Playable positions from the IR: generated Python, and native code."""
