"""Other rankings of pairs, and how well each finds the pairs that are known."""
