"""Bounds and exact amounts, and how they are spelled."""
