"""Rules that decide whether a later fact replaces an earlier one. Nothing here imports Django."""

from memory.change.claim import Claim, read_claim
from memory.change.comparing import compare
from memory.change.finding import Finding

__all__ = ["Claim", "Finding", "compare", "read_claim"]
