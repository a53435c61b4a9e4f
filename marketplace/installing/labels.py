"""The origin of all that is installed, and forgetting it when a publisher's account goes."""

from collections.abc import Sequence
from typing import Any

from marketplace.models import Installation, InstalledItem, Listing, Publisher
from memory.bundles.results import forget_exports
from memory.labels import INSTALLED
from memory.models import ANONYMOUS, Memory
from skills.models import Skill


def origin_of(listing: Listing) -> str:
    """The handle comes before the title, which could claim to be anyone's."""
    return f"{_by(listing.publisher.handle)}{listing.title}"


def forget_publisher(*, instance: Publisher, **_: Any) -> None:
    """The copies stay. Someone else may take the handle, and must not seem to have made them."""
    theirs, nobodys = _by(instance.handle), f"{INSTALLED} {ANONYMOUS}"
    copies = Memory.objects.filter(origin__isnull=False, origin__startswith=theirs)
    by_space: dict[int, list[str]] = {}
    for space_id, uid in copies.values_list("space", "uid"):
        by_space.setdefault(space_id, []).append(uid)
    Installation.objects.filter(handle=instance.handle).update(handle="", origin=nobodys)
    copies.update(origin=nobodys)
    Skill.objects.filter(origin__startswith=theirs).update(origin=nobodys)
    for space_id, uids in by_space.items():
        forget_exports(space_id, uids)


def forget_memories(pks: Sequence[int]) -> None:
    """For `hooks.memories_erasing`. The row stays, so that no update brings the memory back."""
    InstalledItem.objects.filter(memory__in=pks).update(memory=None)


def _by(handle: str) -> str:
    return f"{INSTALLED} @{handle}, "
