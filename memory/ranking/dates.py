"""How memories' times stand to the dates that a question names."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from memory.ranking.weights import DAYS_TO_TELL
from memory.text.dates import Period

_EPOCH = date(2000, 1, 1)
NEVER = -(1 << 30)
"""The day number of a time that is not set."""


def date_terms(cards: np.ndarray, periods: Sequence[Period]) -> dict[str, np.ndarray]:
    """Cards count days from the year 2000, as Postgres does."""
    if not periods:
        return {}
    starts, ends = np.array([[(day - _EPOCH).days for day in each] for each in periods]).T
    said = cards["said"][:, None]
    return {
        "near_date": ((said >= starts) & (said < ends + DAYS_TO_TELL)).any(axis=1),
        "on_date": ((said >= starts) & (said < ends)).any(axis=1),
        "about_date": (
            (cards["about_from"][:, None] < ends) & (cards["about_until"][:, None] > starts)
        ).any(axis=1),
    }
