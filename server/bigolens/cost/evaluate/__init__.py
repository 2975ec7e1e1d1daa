"""The walk over a function's IR. It hands each loop and recursion to the rules once its one pass is over."""
