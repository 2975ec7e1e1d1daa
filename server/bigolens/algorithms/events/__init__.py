"""Reads the IR of a function into a trace: events under loops and conditions, with expressions as terms."""
