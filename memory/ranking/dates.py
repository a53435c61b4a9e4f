"""How memories' times stand to the dates that a question names."""

from collections.abc import Sequence
from datetime import date, datetime

import numpy as np

from memory.ranking.question import Question
from memory.ranking.weights import DAYS_TO_TELL
from memory.text.dates import Period

_EPOCH = date(2000, 1, 1)
_DAY_SECONDS = 86_400
NEVER = -(1 << 30)
"""The day number of a time that is not set."""


def date_terms(cards: np.ndarray, periods: Sequence[Period]) -> dict[str, np.ndarray]:
    """Cards count days from the year 2000, as Postgres does."""
    if not periods:
        return {}
    starts, ends = _day_numbers(periods)
    said = cards["said"][:, None]
    return {
        "near_date": ((said >= starts) & (said < ends + DAYS_TO_TELL)).any(axis=1),
        "on_date": ((said >= starts) & (said < ends)).any(axis=1),
        "about_date": (
            (cards["about_from"][:, None] < ends) & (cards["about_until"][:, None] > starts)
        ).any(axis=1),
    }


def past_terms(cards: np.ndarray, question: Question, as_of: datetime) -> dict[str, np.ndarray]:
    """Tell the versions of a fact apart, where a question about the past has let old ones in."""
    ended = cards["held_until"] <= as_of.timestamp()
    if not ended.any():
        return {}
    if not question.periods:
        return {"former": ended & question.about_past}
    starts, ends = _day_numbers(question.periods)
    until = cards["held_until"][:, None] / _DAY_SECONDS - (_EPOCH - date(1970, 1, 1)).days
    held = (cards["held_from"][:, None] < ends) & (until > starts)
    return {"held_then": held.any(axis=1) & (cards["event"] == 0)}


def _day_numbers(periods: Sequence[Period]) -> np.ndarray:
    return np.array([[(day - _EPOCH).days for day in each] for each in periods]).T
