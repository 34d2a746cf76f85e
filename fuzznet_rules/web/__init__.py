"""The scripts of the published pages."""
