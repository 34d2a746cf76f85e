"""Lowers expressions, and holds the sets and tables that exist only while that is done."""
