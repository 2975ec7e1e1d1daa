"""The programs that call the user's function, each in that function's language."""
