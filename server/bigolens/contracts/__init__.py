"""What comments and settings promise or demand of the code, and whether it holds."""
