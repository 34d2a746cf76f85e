"""Rule text to a checked syntax tree, with located diagnostics."""
