"""Finds and reads what users keep on disk: rule files, and the tables that they name."""
