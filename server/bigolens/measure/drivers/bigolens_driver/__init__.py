"""The Python driver. It runs in the user's interpreter, 3.9 or newer, and so needs nothing but the standard library."""
