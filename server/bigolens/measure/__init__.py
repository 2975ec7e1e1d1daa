"""Measures a function by running it. No other package runs the user's code."""
