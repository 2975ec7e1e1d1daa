"""The general rules: how often a loop or recursion repeats, and what its passes add up to."""
