"""Game records, as fuzznet writes them and as people type them."""
