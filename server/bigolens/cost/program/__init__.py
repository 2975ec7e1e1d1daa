"""The readings of a whole program that its code does not settle: test cases, lines of input and limits."""
