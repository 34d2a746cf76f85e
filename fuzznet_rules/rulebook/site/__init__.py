"""Builds the pages into a site, and writes it to its folder."""
