"""What the interpreter works on: values, symbols, scopes and the heap. Nothing here walks the IR."""
