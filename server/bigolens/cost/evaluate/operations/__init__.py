"""Library operations: their cost, result and effect, as `library/operations.toml` gives them."""
