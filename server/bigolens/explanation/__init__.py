"""The breakdown of a bound: a tree of the loops, calls and collections that make it. It is built only on demand.

building     puts a function's breakdown together
selection    widens selected text to the statements or functions that can be explained
time_tree    a part for each step of the charges
arithmetic   the product, or the total, that gives a part its cost
branches     merges the charges' steps into one tree
recurrences  a recursion's equation, and how it is solved
free_work    the look-ups and loops that cost O(1), and why
space_tree   a part for each collection and stack
grounds      what an estimate rests on
sentences    the standing arguments, such as why a monotonic stack is linear
writer       the letters and places of one breakdown
shown        fits a breakdown to the bound that the model or a label has put in its place
plain_data   a breakdown as JSON's objects and lists
outline      a breakdown as nested lines, for the terminal and for Markdown
"""
