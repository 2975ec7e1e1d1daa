"""What the source says about uses, writes, types and calls: worked out once, and read by every later stage."""
