"""What a version would change in an installation, worked out without changing anything."""

import json
from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal

from marketplace.models import Installation, InstalledItem, Item, Release
from memory.models import Memory, Status
from memory.writing import store
from memory.writing.identity import text_key
from memory.writing.installing import Given


@dataclass(frozen=True, slots=True)
class Held:
    """An item as it was installed, and the memory as it is now."""

    row: InstalledItem
    memory: Memory | None

    @property
    def is_reworded(self) -> bool:
        return self.memory is not None and text_key(self.memory.text) != self.row.wording

    @property
    def touched(self) -> str:
        """What its owner did to it that no update may undo, if anything."""
        if (memory := self.memory) is None:
            return "deleted" if self.row.wording else ""
        if memory.hidden:
            return "dismissed"
        if memory.status != Status.CURRENT:
            return "corrected" if memory.corrected_at else "replaced"
        # A fact that was made a rule would otherwise take in new words with no review.
        return "edited" if self.is_reworded or memory.type != self.row.type else ""


@dataclass(frozen=True, slots=True)
class Difference:
    key: str
    given: Given | None
    """None if the publisher withdrew it."""
    held: Held | None
    spared: str = ""
    """What its owner did to it, if the update therefore leaves it alone."""

    @property
    def change(self) -> Literal["added", "changed", "removed"]:
        if self.given is None:
            return "removed"
        return "changed" if self.held and self.held.row.digest else "added"

    @property
    def type(self) -> str:
        return self.given.type if self.given else self.held.row.type if self.held else ""

    @property
    def before(self) -> Given | None:
        if self.held and self.held.memory:
            return given_of(self.held.memory)
        return given_of(self.held.row) if self.held and self.held.row.review else None

    @property
    def needs_review(self) -> bool:
        """A rule does, unless it has come back to just the words that were accepted."""
        if self.spared or self.given is None or self.given.type != Item.Type.RULE:
            return False
        return not (self.held and self.held.memory and self.before == self.given)

    @property
    def to_store(self) -> Given | None:
        return None if self.spared or self.type == Item.Type.RULE else self.given


def given_of(row: Item | InstalledItem | Memory) -> Given:
    return Given(row.type, row.text, row.title or None, list(row.tags))


def digest_of(*parts: object) -> str:
    return blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


def holdings(installation: Installation, **conditions: object) -> list[Held]:
    if installation.pk is None:
        return []
    rows = list(installation.items.filter(**conditions).order_by("pk"))
    memories = {m.pk: m for m in store.load_by_ids(r.memory_id for r in rows if r.memory_id)}
    return [Held(row, memories.get(row.memory_id or 0)) for row in rows]


def differences(installation: Installation, release: Release) -> list[Difference]:
    had = {each.row.key: each for each in holdings(installation)}
    # Words that were turned down stay out even if they come back as another item.
    unwanted = {each.row.wording: each.touched for each in had.values() if each.touched}
    found = []
    for item in release.items.all():
        given, held = given_of(item), had.pop(item.key, None)
        if held is None:
            found.append(Difference(item.key, given, None, unwanted.get(text_key(item.text), "")))
        elif held.row.digest != digest_of(*given):
            found.append(Difference(item.key, given, held, held.touched))
    for key, held in had.items():
        if held.row.digest:
            found.append(Difference(key, None, held, "edited" if held.is_reworded else ""))
    return found
