"""Boosts by kind or type, and the sets of them that suit what a coding agent is doing."""

import re
from collections.abc import Mapping

# Set by judgement: enough to reorder hits that match about as well, and no more.
INTENTS: dict[str, dict[str, float]] = {
    "read": {"semantic": 1, "work_note": 0.5},
    "edit": {"procedural": 1.5, "work_note": 1, "lesson": 0.5},
    "debug": {"lesson": 2.5, "work_note": 1},
    "discover": {"semantic": 1, "journal": 1, "lesson": -1},
}
_SIGNS = {
    "debug": r"fix|debug|bug|errors?|fail\w*|crash\w*|broken?|traceback|exception|flaky",
    "edit": r"add|implement|write|change|refactor|rename|remove|update|create|edit|migrate",
    "discover": r"where|find|which|overview|architecture|explore|list",
    "read": r"explain|read|show|review|summari[sz]e|what|how|why",
}


def intent_of(prompt: str) -> str | None:
    """Judged by English words. A prompt with none of them has no intent."""
    return next(
        (k for k, words in _SIGNS.items() if re.search(rf"(?i)\b({words})\b", prompt)), None
    )


def boosts_for(intent: str | None, own: Mapping[str, float]) -> dict[str, float]:
    return INTENTS.get(intent or "", {}) | dict(own)
