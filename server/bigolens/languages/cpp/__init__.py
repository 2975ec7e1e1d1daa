"""C++ and C."""
