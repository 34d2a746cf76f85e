"""Claims about where play can or must go: their proofs by a measure and plans, and their verdicts."""
