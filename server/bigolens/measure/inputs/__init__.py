"""Arguments for a function, as plain data that the driver of any language can build."""
