"""The games that `fuzznet init` starts a designer with."""
