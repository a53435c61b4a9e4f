"""What a caller may touch. Every read and write starts here."""

from core.caller import Caller, SpaceRef
from core.errors import Forbidden, NotFound
from fernery.secrets import redact
from memory.models import DEFAULT_COLLECTION


def no_such_memory(uid: str) -> NotFound:
    return NotFound(f"No memory has the id {uid!r}. Use an id from an add, a recall or a list.")


def readable_spaces(caller: Caller, asked: list[str] | None) -> list[SpaceRef]:
    if not asked:
        return list(caller.readable)
    by_uid = {space.uid: space for space in caller.readable}
    for uid in asked:
        if uid not in by_uid:
            raise NotFound(f"No space has the id {uid!r}. Leave out `spaces` to read all of yours.")
    return [by_uid[uid] for uid in dict.fromkeys(asked)]


def owners_of(caller: Caller) -> dict[int, str]:
    """By primary key, whose each readable space is, if not the caller's. None goes unnamed."""
    owners = {space.pk: caller.owners.get(space.uid) or "another space" for space in caller.shared}
    if visited := caller.owners.get(caller.space.uid):
        owners[caller.space.pk] = visited
    return owners


def readable_collection(caller: Caller, asked: str | None) -> str | None:
    """The one collection that a call covers, or None for all of them."""
    if caller.collection is not None and asked not in (None, caller.collection):
        raise Forbidden(
            f"This key is confined to the collection {caller.collection!r}. "
            "Leave out `collection`, or use another key."
        )
    return asked or caller.collection


def writable_collection(caller: Caller, asked: str | None) -> str:
    return readable_collection(caller, asked) or DEFAULT_COLLECTION


def spellings(source: str) -> list[str]:
    """A source as given, and as it was stored if it held a secret."""
    return [source, redact(source)[0]]
