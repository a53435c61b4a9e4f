"""The part of a space that a person marks or publishes: a collection, or topics of one."""

from dataclasses import dataclass

from django.db.models import QuerySet

from agents_app.services.agents import find_agent
from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from marketplace.access import account_of
from marketplace.publishing.arguments import Marks, Source
from memory.access import no_such_memory
from memory.models import Collection, Memory, MemoryType, Placement, Topic
from memory.reading.topics import ROOT, leaves_under, no_such_topic
from memory.writing.marking import markable, set_marks


@dataclass(frozen=True, slots=True)
class Selection:
    collection: Collection
    topics: tuple[Topic, ...]
    """With none, all of the collection."""

    def everything(self) -> QuerySet[Memory]:
        memories = Memory.objects.filter(collection=self.collection)
        if not self.topics:
            return memories
        placed = Placement.objects.filter(topic__in=leaves_under(t.pk for t in self.topics))
        return memories.filter(pk__in=placed.values("memory"))

    def markable(self) -> QuerySet[Memory]:
        return markable(self.collection.space_id) & self.everything()

    def marked(self) -> QuerySet[Memory]:
        return self.markable().filter(impersonal=True)


def owner_of(caller: Caller, agent: str | None) -> Caller:
    """The person in their own space or their agent's. No shared space can be named."""
    account_of(caller)
    caller.require("read")
    space = find_agent(caller, agent).space.ref if agent else caller.space
    return Caller(space, caller.capabilities, user_id=caller.user_id)


def select(caller: Caller, source: Source) -> Selection:
    space = owner_of(caller, source.agent).space
    uids = list(dict.fromkeys(source.topics or ()))
    if not (uids or source.collection) or not {ROOT, *MemoryType.values}.isdisjoint(uids):
        raise InvalidArgument("Name a collection or topics of one. A whole space is never taken.")
    topics = Topic.objects.filter(space=space.pk, uid__in=uids).only("uid", "label", "collection")
    found = {topic.uid: topic for topic in topics}
    for uid in uids:
        if uid not in found:
            raise no_such_topic(uid)
    collections = Collection.objects.filter(space=space.pk)
    if source.collection:
        collection = collections.filter(name=source.collection).first()
    else:
        collection = collections.filter(pk=found[uids[0]].collection_id).first()
    if collection is None:
        raise NotFound(f"There is no collection named {source.collection!r}.")
    if any(topic.collection_id != collection.pk for topic in found.values()):
        raise InvalidArgument(f"topics: they must all lie in one collection, {collection.name!r}.")
    return Selection(collection, tuple(found[uid] for uid in uids))


def mark(*, caller: Caller, marks: Marks) -> int:
    """Set or clear the mark in bulk, and say how many memories that changed.

    A collection or topic passes over what cannot be marked; a memory named by id is refused.
    """
    owner = owner_of(caller, marks.agent)
    if marks.ids is None:
        chosen = select(caller, marks).everything()
    elif marks.collection or marks.topics:
        raise InvalidArgument("Give ids, or else a collection or topics, not both.")
    else:
        chosen = Memory.objects.filter(space=owner.space.pk, uid__in=marks.ids)
        for uid in set(marks.ids) - set(chosen.values_list("uid", flat=True)):
            raise no_such_memory(uid)
        refused = chosen.exclude(pk__in=markable(owner.space.pk).filter(uid__in=marks.ids))
        if marks.impersonal and (first := refused.first()):
            raise InvalidArgument(
                f"The memory {first.uid} cannot be marked: only your own current facts and rules "
                "can, never events or copies. Nothing was changed."
            )
    return set_marks(caller=owner, memories=chosen, impersonal=marks.impersonal)
