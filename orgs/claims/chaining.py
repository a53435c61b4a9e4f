"""Joining claims by the entities they share. No Django."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Piece(NamedTuple):
    id: str
    holder: str
    entities: frozenset[str]


class Step(NamedTuple):
    piece: Piece
    after: str | None = None
    """The earlier piece that it is joined to."""
    via: str | None = None
    """The entity that joins them."""


def chains(pieces: Sequence[Piece]) -> list[list[Step]]:
    """Each set of joined pieces that has several holders, walked outwards from its first piece."""
    naming = defaultdict(list)
    for piece in pieces:
        for entity in piece.entities:
            naming[entity].append(piece)
    seen: set[str] = set()
    found = []
    for start in pieces:
        if start.id in seen:
            continue
        seen.add(start.id)
        steps = [Step(start)]
        for step in steps:
            for entity in sorted(step.piece.entities):
                joined = [piece for piece in naming.pop(entity, ()) if piece.id not in seen]
                seen.update(piece.id for piece in joined)
                steps += [Step(piece, step.piece.id, entity) for piece in joined]
        if len({step.piece.holder for step in steps}) > 1:
            found.append(_longest_first(steps))
    return found


def _longest_first(steps: list[Step]) -> list[Step]:
    """Each branch to its end, so that the longest reads as one thread, and asides come after."""
    below: defaultdict[str | None, list[tuple[int, list[Step]]]] = defaultdict(list)
    for step in reversed(steps):
        branches = sorted(below[step.piece.id], key=lambda branch: -branch[0])
        length = 1 + (branches[0][0] if branches else 0)
        below[step.after].insert(0, (length, [step, *(s for _, rest in branches for s in rest)]))
    return below[None][0][1]


def bridges(pieces: Iterable[Piece]) -> dict[str, list[str]]:
    """The entities that several holders name, with those holders; the widest first."""
    holders = defaultdict(set)
    for piece in pieces:
        for entity in piece.entities:
            holders[entity].add(piece.holder)
    ranked = sorted(holders, key=lambda entity: (-len(holders[entity]), entity))
    return {entity: sorted(holders[entity]) for entity in ranked if len(holders[entity]) > 1}
