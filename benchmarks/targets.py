from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    """A measured figure beside the project's target for it."""

    name: str
    value: float
    bound: Literal["at least", "at most"]
    target: float
    holds: bool


def at_least(name: str, value: float, target: float) -> Check:
    return Check(name, value, "at least", target, value >= target)


def at_most(name: str, value: float, target: float) -> Check:
    return Check(name, value, "at most", target, value <= target)
