"""One module per family of algorithms. A detector says whether a function's trace shows its algorithm."""
