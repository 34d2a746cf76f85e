"""Makes small edits to the rules, to find those that no claim or example notices."""
