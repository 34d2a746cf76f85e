"""Claims to verdicts: symbolic turns, search, property tests and reports."""
