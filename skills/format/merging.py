"""Joining two edits of one skill. Where they collide, both texts are kept between markers."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from skills.format.diffs import Change, changes
from skills.format.files import TEXT_FIELDS, SkillFiles, as_text

MINE, BETWEEN, THEIRS = "<<<<<<< yours", "=======", ">>>>>>> theirs"

V = TypeVar("V")


class Merged(NamedTuple):
    files: SkillFiles
    collisions: list[str]
    """Fields and paths that both changed. Where markers cannot go, `files` has mine."""


def merge(base: SkillFiles, mine: SkillFiles, theirs: SkillFiles) -> Merged:
    collisions: list[str] = []

    def pick(name: str, was: Any, own: Any, other: Any, *, by_line: bool = False) -> Any:
        if own in (was, other) or other == was:
            return other if own == was else own
        text, is_clean = _merge_any(was, own, other) if by_line else (None, False)
        if not is_clean:
            collisions.append(name)
        return next(each for each in (text, own, other) if each is not None)

    def pick_each(maps: list[Mapping[str, V]], *, by_line: bool) -> dict[str, V]:
        keys = sorted({key for each in maps for key in each})
        picked = {key: pick(key, *(m.get(key) for m in maps), by_line=by_line) for key in keys}
        return {key: value for key, value in picked.items() if value is not None}

    three = (base, mine, theirs)
    fields = {
        name: pick(name, *(getattr(each, name) for each in three), by_line=name == "body")
        for name in (*TEXT_FIELDS, "body")
    }
    metadata = pick_each([each.metadata for each in three], by_line=False)
    extras = pick_each([each.extras for each in three], by_line=True)
    return Merged(SkillFiles(**fields, metadata=metadata, extras=extras), collisions)


def has_markers(text: str) -> bool:
    return not {MINE, THEIRS}.isdisjoint(text.split("\n"))


def merge_text(base: str, mine: str, theirs: str) -> tuple[str, bool]:
    """The joined text, and whether it needed no markers."""
    old, sides = base.split("\n"), (mine.split("\n"), theirs.split("\n"))
    edits = sorted((change, side) for side in (0, 1) for change in changes(old, sides[side]))
    joined: list[str] = []
    done, is_clean = 0, True
    while edits:
        group = [edits.pop(0)]
        start, stop = group[0][0][:2]
        # Edits that only touch collide too: which of two insertions comes first is unknown.
        while edits and edits[0][0][0] <= stop:
            group.append(edits.pop(0))
            stop = max(stop, group[-1][0][1])
        was = old[start:stop]
        own, other = (
            _stretch(sides[side], [c for c, s in group if s == side], start, stop, was)
            for side in (0, 1)
        )
        joined += old[done:start]
        if own in (was, other) or other == was:
            joined += other if own == was else own
        else:
            joined += [MINE, *own, BETWEEN, *other, THEIRS]
            is_clean = False
        done = stop
    return "\n".join(joined + old[done:]), is_clean


def _stretch(
    new: list[str], made: list[Change], start: int, stop: int, was: list[str]
) -> list[str]:
    """What one side has in place of the base's lines from `start` to `stop`."""
    if not made:
        return was
    return new[made[0][2] - (made[0][0] - start) : made[-1][3] + (stop - made[-1][1])]


def _merge_any(was: Any, own: Any, other: Any) -> tuple[Any, bool]:
    if isinstance(own, str):
        return merge_text(was, own, other)
    if own is None or other is None:
        return None, False
    base, mine, theirs = as_text(was or b""), as_text(own), as_text(other)
    if base is None or mine is None or theirs is None:
        return None, False
    text, is_clean = merge_text(base, mine, theirs)
    return text.encode(), is_clean
