"""Keeping the trees in step with the memories: the first stage of organising, and erasure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models.functions import Now
from psycopg.rows import class_row

from memory import sql
from memory.index.whole import tag_in, whole_vectors
from memory.models import Collection, Placement, Speaker, Topic
from memory.pending import Stage, Taken, add_pending, pass_on, take
from memory.tree.growing import put_in, settle, take_out
from memory.tree.nodes import Member
from memory.tree.store import Tree
from memory.tree.vectors import pack
from memory.tree.wording import READ_CHARS, capitalised_words, wording_of

AT_ONCE = 5000
# A batch that an erasure spoilt is tried again smaller. One this small is worked under the lock.
_UNDER_LOCK = 100

_BELONGING = f"""
SELECT m.id AS pk, m.type, left(m.text, {READ_CHARS}) AS text, m.title, m.entities, m.author
FROM memory_memory m WHERE m.id = ANY(%(pks)s::int8[]) AND m.collection_id = %(collection)s
    AND m.hidden IS NULL AND m.corrected_at IS NULL AND m.passages > 0
    AND coalesce(m.valid_until > greatest(clock_timestamp(), m.valid_from), true)
"""
_PLACED = """
SELECT p.memory_id, t.space_id, t.collection_id, t.type, p.vector, p.wording
FROM memory_placement p, LATERAL (SELECT * FROM memory_topic WHERE id = p.topic_id OFFSET 0) AS t
WHERE p.memory_id = ANY(%(pks)s::int8[])
"""
_STILL_HERE = """
SELECT id FROM memory_memory WHERE id = ANY(%(pks)s::int8[]) AND collection_id = %(collection)s
"""
_UNPLACE = "DELETE FROM memory_placement WHERE memory_id = ANY(%(pks)s::int8[])"


class _Row(NamedTuple):
    pk: int
    type: str
    text: str
    title: str | None
    entities: list[str]
    author: str | None


class _Home(NamedTuple):
    space: int
    collection: int
    type: str


def place_pending(collection_id: int) -> Iterator[int]:
    most = AT_ONCE
    collection = Collection.objects.filter(pk=collection_id)
    for space_id in collection.values_list("space", flat=True):
        while (taken := take(collection_id, Stage.PLACE, most)).rows:
            _uproot_incomparable(collection_id, tag_in(space_id))
            if most > _UNDER_LOCK:
                is_done = _place(space_id, collection_id, taken)
            else:
                with transaction.atomic():
                    list(collection.select_for_update(no_key=True))
                    is_done = _place(space_id, collection_id, taken)
            most = min(most * 2, AT_ONCE) if is_done else max(most // 8, _UNDER_LOCK)
            yield len(taken.rows) * is_done


def remove_from_trees(memory_pks: Sequence[int]) -> None:
    """At once, with their words and their share of each centroid."""
    homes = defaultdict(set)
    for pk, *home, _, _ in sql.fetch(_PLACED, {"pks": sql.array(memory_pks)}):
        homes[_Home(*home)].add(pk)
    for home, pks in sorted(homes.items()):
        with transaction.atomic():
            while not (tree := Tree(*home)).lock():
                continue
            take_out(tree, pks)
            settle(tree, renew=False)
            _unplace(pks)
            tree.save()


def queue_lapsed() -> None:
    """Nothing is written when a memory's time runs out, so nothing else would queue it."""
    lapsed = Placement.objects.filter(memory__valid_until__lte=Now())
    add_pending(lapsed.values_list("memory", flat=True))


def _place(space_id: int, collection_id: int, taken: Taken) -> bool:
    """False, and nothing placed, if something that the work rested on was erased meanwhile."""
    tag = tag_in(space_id)
    arriving = _members(space_id, collection_id, taken.memories, tag)
    leaving, strays = defaultdict(set), []
    for pk, _, held_in, type_, *given in sql.fetch(_PLACED, {"pks": sql.array(taken.memories)}):
        member = arriving[type_].get(pk)
        if held_in != collection_id:
            strays.append(pk)
        elif member and [member.vector, member.wording] == given:
            del arriving[type_][pk]
        else:
            leaving[type_].add(pk)
    # A memory that has moved on again is the business of its new collection's queue.
    remove_from_trees(_held_by(collection_id, strays))
    trees = []
    for type_ in sorted(name for name in {*arriving, *leaving} if arriving[name] or leaving[name]):
        with sql.snapshot():
            trees.append(tree := Tree(space_id, collection_id, type_, tag=tag))
            if tree.tag != tag:
                return False
            take_out(tree, leaving[type_])
            put_in(tree, list(arriving[type_].values()))
            settle(tree, renew=True)
    new = [pk for members in arriving.values() for pk in members]
    with transaction.atomic():
        list(Collection.objects.filter(pk=collection_id).select_for_update(no_key=True))
        if len(_held_by(collection_id, new)) < len(new) or not all(each.lock() for each in trees):
            return False
        # A memory that changed its type leaves one tree before it enters another.
        _unplace(pk for pks in leaving.values() for pk in pks)
        for tree in trees:
            tree.save()
        pass_on(taken, Stage.PLACE)
    return True


def _members(
    space_id: int, collection_id: int, pks: list[int], tag: int
) -> dict[str, dict[int, Member]]:
    """Those of the memories that belong in a tree, by type."""
    params = {"pks": sql.array(pks), "collection": collection_id}
    rows = {row.pk: row for row in sql.fetch(_BELONGING, params, rows=class_row(_Row))}
    named = {word for row in rows.values() for word in capitalised_words(row.text)}
    known = Speaker.objects.filter(space=space_id, collection=collection_id, word__in=named)
    speakers = set(known.values_list("word", flat=True))
    whole = whole_vectors(rows, tag)
    members: dict[str, dict[int, Member]] = defaultdict(dict)
    for pk, vector in zip(whole.ids.tolist(), whole.vectors, strict=True):
        row = rows[pk]
        wording = wording_of(row.text, row.title, row.entities, speakers, is_said=bool(row.author))
        members[row.type][pk] = Member(pk, pack(vector), wording)
    return members


def _unplace(pks: Iterable[int]) -> None:
    sql.fetch(_UNPLACE, {"pks": sql.array(pks)})


def _held_by(collection_id: int, pks: Iterable[int]) -> list[int]:
    params = {"pks": sql.array(pks), "collection": collection_id}
    return [pk for (pk,) in sql.fetch(_STILL_HERE, params)]


def _uproot_incomparable(collection_id: int, tag: int) -> None:
    """A tree made with another embedder starts again."""
    old = Topic.objects.filter(collection=collection_id).exclude(tag=tag)
    if old.filter(parent=None).exists():
        with transaction.atomic():
            list(Collection.objects.filter(pk=collection_id).select_for_update(no_key=True))
            add_pending(Placement.objects.filter(topic__in=old).values_list("memory", flat=True))
            old.delete()
