"""Adds pairs of facts, and scores what the second of each does to the first."""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks.errors import BenchmarkError
from benchmarks.systems.fernery import Fernery
from benchmarks.targets import Check, at_least, at_most

RELATIONS = ("replaces", "both_hold")
# Percentages of the pairs.
REPLACED_SUPERSEDED = 50
REPLACED_NOTICED = 85
BOTH_HOLD_RAISED = 40


class Pair(NamedTuple):
    old: str
    new: str
    relation: str


@dataclass(frozen=True)
class Shares:
    """Percentages of the pairs of one relation."""

    pairs: int
    superseded: float
    raised: float
    superseded_or_raised: float
    merged: float

    @classmethod
    def of(cls, replies: list[dict[str, Any]]) -> "Shares":
        return cls(
            len(replies),
            100 * fmean(bool(reply["superseded"]) for reply in replies),
            100 * fmean(bool(reply["conflicts"]) for reply in replies),
            100 * fmean(bool(reply["superseded"] or reply["conflicts"]) for reply in replies),
            100 * fmean(reply["status"] == "duplicate" for reply in replies),
        )


def read_pairs(path: Path) -> list[Pair]:
    lines = enumerate(path.read_bytes().splitlines(), start=1)
    pairs = [_pair(line, f"{path}, line {number}") for number, line in lines if line.strip()]
    if not pairs:
        raise BenchmarkError(f"{path} holds no pairs.")
    return pairs


def _pair(line: bytes, place: str) -> Pair:
    try:
        fields = json.loads(line)
        pair = Pair(*(fields[name] for name in Pair._fields))
    except (ValueError, KeyError, TypeError):
        raise BenchmarkError(f"{place}: not a JSON object with old, new and relation.") from None
    if not all(isinstance(text, str) and text.strip() for text in (pair.old, pair.new)):
        raise BenchmarkError(f"{place}: old and new must be texts.")
    if pair.relation not in RELATIONS:
        raise BenchmarkError(f"{place}: relation must be {' or '.join(RELATIONS)}.")
    return pair


def measure_pairs(fernery: Fernery, pairs: list[Pair]) -> dict[str, Shares]:
    fernery.new_store("en")
    replies: dict[str, list[dict[str, Any]]] = {relation: [] for relation in RELATIONS}
    for number, pair in enumerate(pairs):
        fernery.tell(pair.old, f"pair-{number}")
        replies[pair.relation].append(fernery.tell(pair.new, f"pair-{number}"))
    return {relation: Shares.of(own) for relation, own in replies.items() if own}


def check_pairs(name: str, shares: dict[str, Shares]) -> list[Check]:
    """Every target that the file's relations can decide."""
    checks = []
    if replaces := shares.get("replaces"):
        noticed = replaces.superseded_or_raised
        checks += [
            at_least(f"{name}: replaces superseded, %", replaces.superseded, REPLACED_SUPERSEDED),
            at_least(f"{name}: replaces superseded or raised, %", noticed, REPLACED_NOTICED),
        ]
    if both := shares.get("both_hold"):
        checks += [
            at_most(f"{name}: both_hold superseded, %", both.superseded, 0),
            at_most(f"{name}: both_hold raised, %", both.raised, BOTH_HOLD_RAISED),
        ]
    merged = fmean([s.merged for s in shares.values()], [s.pairs for s in shares.values()])
    return [*checks, at_most(f"{name}: merged, %", merged, 0)]
