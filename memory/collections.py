"""Managing collections. A write makes the collection it names, so none of this is required."""

from django.db.models import QuerySet

from core.caller import Caller
from core.errors import Conflict, NotFound
from memory.access import writable_collection
from memory.models import Collection
from memory.writing.deleting import erase_collection


def visible_collections(caller: Caller) -> QuerySet[Collection]:
    collections = Collection.objects.filter(space_id=caller.space.pk).order_by("name")
    return collections.filter(name=caller.collection) if caller.collection else collections


def create_collection(*, caller: Caller, name: str, description: str = "") -> Collection:
    collection, created = Collection.objects.get_or_create(
        space_id=caller.space.pk,
        name=writable_collection(caller, name),
        defaults={"description": description},
    )
    if not created:
        raise Conflict(f"A collection named {name!r} already exists.")
    return collection


def describe_collection(*, caller: Caller, uid: str, description: str) -> Collection:
    visible_collections(caller).filter(uid=uid).update(description=description)
    return get_collection(caller, uid)


def delete_collection(*, caller: Caller, uid: str) -> int:
    """Erase a collection with all its memories, and say how many there were."""
    caller.require("delete")
    return erase_collection(get_collection(caller, uid))


def get_collection(caller: Caller, uid: str) -> Collection:
    collection = visible_collections(caller).filter(uid=uid).first()
    if collection is None:
        raise NotFound(f"No collection has the id {uid[:80]!r}.")
    return collection
