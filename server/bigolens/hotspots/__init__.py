"""What to speed up in a project: one ranking, for the editor and the terminal."""
