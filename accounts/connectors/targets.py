"""The spaces that the consent page offers."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from accounts.connectors.discovery import SCOPES
from core.caller import Caller, SpaceRef
from core.hooks import Hook


class Target(NamedTuple):
    """A space that a connection may open, and the most that it may do there."""

    space: SpaceRef
    label: str
    capabilities: frozenset[str]


more_targets: Hook[Callable[[Caller], Iterable[Target]]] = Hook()
"""The spaces besides their own to which a signed-in person may connect a client."""


def targets_of(caller: Caller) -> list[Target]:
    own = Target(caller.space, "Your own memory", frozenset(SCOPES))
    return [own, *(each for find in more_targets for each in find(caller))]
