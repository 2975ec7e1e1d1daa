"""The abstract interpreter that works out time and space. Each layer imports only those below it:

summaries   starts runs, turns each into a `Summary`, and stores and invalidates those
program     the readings of whole programs, behind one `Policy`
evaluate    the walk over the IR: expressions, branches, calls and library operations
idioms      rules for single patterns, one to a file
solve       the general rules: counting passes and calls, ceilings, amortisation
domain      values, symbols, scopes, the heap, and the `Run` that holds them
derivation  what an explanation needs beyond the result
summary     the result, which later stages read
reasons     why a bound is an estimate
"""
