"""The cost analysis: one abstract interpreter over the IR."""
