"""Asking whether a space may grow. The engine knows of no limit; `core.hooks` may."""

from collections.abc import Callable, Sequence
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone

from core import hooks
from memory.models import Memory


def takes_room(memory: Memory) -> bool:
    """A corrected text has passed its place on, and what the server derived was not asked for."""
    return not memory.derived and stands(memory.corrected_at)


def stands(corrected_at: datetime | None) -> bool:
    # A bundle can say that a correction is still to come.
    return corrected_at is None or corrected_at > timezone.now()


def taking_room(space_ids: Sequence[int]) -> QuerySet[Memory]:
    """`takes_room`, as a query."""
    return _standing(space_ids).filter(derived=False)


def derived_statements(space_ids: Sequence[int]) -> QuerySet[Memory]:
    """The derived memories that recall finds, and that their owner can reword."""
    return _standing(space_ids).filter(derived=True, passages__gt=0)


def expect(space_id: int, count: Callable[[], int]) -> None:
    """Before work of many transactions, so that what cannot fit is not begun."""
    for check in hooks.memories_planned:
        check(space_id, count)


def admit(space_id: int, growth: int) -> None:
    """Call it last in a transaction, which it may undo. One that only replaces always passes."""
    if growth > 0:
        for check in hooks.memories_added:
            check(space_id, growth)


def may_derive(space_id: int) -> bool:
    return all(allows(space_id) for allows in hooks.may_derive)


NOT_DERIVED = "Nothing more was derived: this space has as many derived memories as it may hold."


def _standing(space_ids: Sequence[int]) -> QuerySet[Memory]:
    standing = Q(corrected_at=None) | Q(corrected_at__gt=timezone.now())
    return Memory.objects.filter(standing, space__in=space_ids)
