"""Proofs of large games: a small query for each claim and each place that can fault, with lemmas between."""
