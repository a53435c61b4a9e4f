"""Dates in questions and memories, read by rule in nine languages."""

from memory.text.dates.cues import asks_when, has_time_expression
from memory.text.dates.find import (
    Mention,
    NamedDate,
    find_mentioned_period,
    find_mentions,
    find_named_dates,
)
from memory.text.dates.period import Period

__all__ = [
    "Mention",
    "NamedDate",
    "Period",
    "asks_when",
    "find_mentioned_period",
    "find_mentions",
    "find_named_dates",
    "has_time_expression",
]
