"""Rules for single patterns, one to a file. Each finds its pattern in a scope's plain facts, and keeps no state.

A file's docstring gives an example with its bound, which the tests run. It says whether the rule proves its result
or estimates it, and names the near misses that it must leave alone. `cost.evaluate.rules` says when each is tried.
"""
