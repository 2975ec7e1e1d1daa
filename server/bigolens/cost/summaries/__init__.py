"""Making summaries, storing them, and dropping them when what they used changes."""

from bigolens.cost.summaries.running import Mode
from bigolens.cost.summaries.store import Summaries

__all__ = ["Mode", "Summaries"]
