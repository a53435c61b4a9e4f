"""Reading a fact as a claim, and comparing two claims."""

from dataclasses import dataclass

from memory.change.finding import SMALL_EDIT, Finding

MAX_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class Claim:
    keys: tuple[str, ...]
    subject: str | None
    words: tuple[str, ...]


def read_claim(text: str) -> Claim | None:
    words = tuple(text.lower().rstrip(".").split()) if len(text) <= MAX_CHARACTERS else ()
    if len(words) < 2 or "?" in text:
        return None
    return Claim((" ".join(words[:2]),), words[0], words)


def compare(earlier: Claim, later: Claim, *, likeness: float | None) -> Finding | None:
    if earlier.keys == later.keys and 0 < len(set(earlier.words) ^ set(later.words)) <= 2:
        return Finding(False, SMALL_EDIT)
    return None
