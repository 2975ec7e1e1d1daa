"""Python 3 and 2."""
