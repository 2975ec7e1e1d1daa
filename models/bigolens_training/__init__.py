"""Training and evaluation of the Big-O Lens model."""
