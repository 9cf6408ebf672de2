"""One module per gate, and `judge()`, which runs them in order."""
