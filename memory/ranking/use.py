"""Use and feedback, which fade. Age is taken when reading, so an idle space needs no writes."""

from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from memory.ranking import weights

_EPOCH = date(2000, 1, 1)


def use_terms(cards: np.ndarray, now: datetime) -> dict[str, np.ndarray]:
    """Each is under 1 in size however much there was. Whole days keep a score steady."""
    today = _day(now)
    votes = cards["feedback"] * _left(today - cards["rated"], weights.FEEDBACK_HALF_LIFE)
    uses = cards["uses"] * _left(today - cards["used"], weights.USE_HALF_LIFE)
    return {
        "feedback": votes / (np.abs(votes) + weights.VOTES_FOR_HALF),
        "use": uses / (uses + weights.USES_FOR_HALF),
    }


def faded(amount: float, since: datetime | None, now: datetime, half_life: int) -> float:
    return float(amount * _left(_day(now) - _day(since or now), half_life))


def _left(days: Any, half_life: int) -> Any:
    return 0.5 ** (np.maximum(days, 0) / half_life)


def _day(moment: datetime) -> int:
    return (moment.astimezone(UTC).date() - _EPOCH).days
