"""Notes use in this process's memory. A call pays no query and no trip to Redis for it."""

import time

from core.caller import Caller
from core.errors import FerneryError
from core.watching import call_notes
from operations.tally import Tally

NOBODY = 0
DAY_SECONDS = 86_400

tally = Tally("use")
"""Fields are a day since 1970, a user, a space, a key and a column of `DailyUse`."""


def note_call(caller: Caller, name: str, ms: float, error: FerneryError | None) -> None:
    notes = call_notes() or {}
    for space_id, tokens in notes.get("tokens", ()):
        key_id = caller.key_id if space_id == caller.space.pk else None
        tally.add(_today(), NOBODY, space_id, key_id or NOBODY, "tokens", amount=tokens)
    if caller.user_id is None:
        return
    whose = (_today(), caller.user_id, caller.space.pk, caller.key_id or NOBODY)
    # Pages call tools to draw themselves, which nobody would think of as use.
    if caller.door != "page":
        tally.add(*whose, "calls")
        if error:
            tally.add(*whose, "failed")
    if not error and (written := notes.get("written")):
        tally.add(*whose, "written", amount=written)


def note_tokens(space_id: int, purpose: str, tokens: int) -> None:
    """They go to the account that answers for the space, as its budget does."""
    if (notes := call_notes()) is not None:
        notes.setdefault("tokens", []).append((space_id, tokens))
    else:
        tally.add(_today(), NOBODY, space_id, NOBODY, "tokens", amount=tokens)


def _today() -> int:
    return int(time.time() // DAY_SECONDS)
