"""Rewrites that keep a program's labels true."""
