"""The model: what it reads, how it runs, and how its answers join the analysis."""
