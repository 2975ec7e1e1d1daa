"""One module per family of algorithms. A detector says whether a function's facts show its algorithm."""
