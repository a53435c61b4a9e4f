"""Reading parts of a tree, and writing back what changed."""

from collections.abc import Iterable
from typing import Any

from memory.models import Topic
from memory.sql import array, execute_many, fetch, text_array
from memory.tree.nodes import Member, Node

_COLUMNS = (
    *("id", "parent_id", "uid", "is_leaf", "size", "label", "themes", "entities", "medoid_id"),
    *("total", "medoid_vector", "wording", "changes"),
)
_LISTED = ", ".join(_COLUMNS)
_TOP = f"""
SELECT version, tag, {_LISTED} FROM memory_topic
WHERE collection_id = %(collection)s AND type = %(type)s AND parent_id IS NULL
"""
_CHILDREN = f"""
SELECT t.* FROM unnest(%(pks)s::int8[]) AS given(id), LATERAL (
    SELECT {_LISTED} FROM memory_topic WHERE parent_id = given.id ORDER BY id
) AS t
"""
_MEMBERS = """
SELECT p.* FROM unnest(%(pks)s::int8[]) AS given(id), LATERAL (
    SELECT memory_id, vector, wording, topic_id FROM memory_placement
    WHERE topic_id = given.id ORDER BY memory_id
) AS p
"""
_NEW_PKS = """
SELECT nextval(pg_get_serial_sequence('memory_topic', 'id')) FROM generate_series(1, %(count)s::int)
"""
_WRITE = f"""
INSERT INTO memory_topic (space_id, collection_id, type, tag, version, {_LISTED})
VALUES (%(space)s, %(collection)s, %(type)s, %(tag)s, 0, {", ".join(f"%({c})s" for c in _COLUMNS)})
ON CONFLICT (id) DO UPDATE SET {", ".join(f"{c} = excluded.{c}" for c in _COLUMNS[1:])}
"""
_PLACE = """
INSERT INTO memory_placement (memory_id, topic_id, vector, wording)
VALUES (%(pk)s, %(topic)s, %(vector)s, %(wording)s)
"""
_MOVE = """
UPDATE memory_placement SET topic_id = given.topic
FROM unnest(%(pks)s::int8[], %(topics)s::int8[]) AS given(id, topic) WHERE memory_id = given.id
"""
_BUMP = "UPDATE memory_topic SET version = version + 1 WHERE id = %(pk)s"
_WAYS = """
WITH RECURSIVE above(id) AS (
    SELECT topic_id FROM memory_placement WHERE memory_id = ANY(%(pks)s::int8[])
    UNION SELECT (SELECT parent_id FROM memory_topic t WHERE t.id = above.id) FROM above
) SELECT id FROM above WHERE id IS NOT NULL
"""


class Tree:
    """The row of a tree's top is its lock, and counts its versions."""

    def __init__(self, space_id: int, collection_id: int, type_: str, *, tag: int = 0) -> None:
        self._where = {"space": space_id, "collection": collection_id, "type": type_}
        self._read: set[int] = set()
        self.top, self.version, self.tag = Node(), None, tag
        for version, stored_tag, *row in fetch(_TOP, self._where):
            self.top, self.version, self.tag = self._node(tuple(row)), version, stored_tag

    def open(self, nodes: Iterable[Node]) -> None:
        """Read what these hold directly."""
        closed = {node.pk: node for node in nodes if not node.is_open}
        if inner := [pk for pk, node in closed.items() if not node.is_leaf]:
            for row in fetch(_CHILDREN, {"pks": array(inner)}):
                closed[row[1]].children.append(self._node(row))
        if leaves := [pk for pk, node in closed.items() if node.is_leaf]:
            for row in fetch(_MEMBERS, {"pks": array(leaves)}):
                closed[row[-1]].members.append(Member(*row))
        for node in closed.values():
            node.is_open = True

    def open_fully(self, node: Node) -> None:
        level = [node]
        while level:
            self.open(level)
            level = [child for each in level for child in each.children]

    def ways_to(self, memory_pks: Iterable[int]) -> set[int]:
        """The topics that hold these memories, at any depth."""
        return {pk for (pk,) in fetch(_WAYS, {"pks": array(memory_pks)})}

    def lock(self) -> bool:
        """False if the tree was written since it was read."""
        found = fetch(_TOP + "FOR UPDATE", self._where)
        return (
            (found[0][0], found[0][2]) == (self.version, self.top.pk) if found else not self._read
        )

    def save(self) -> None:
        nodes = list(self.top.walk()) if self.top.size else []
        new = [node for node in nodes if node.pk is None]
        for node, (pk,) in zip(new, fetch(_NEW_PKS, {"count": len(new)}), strict=True):
            node.pk = pk
        for node in nodes:
            for child in node.children:
                child.parent_pk = node.pk
        changed = (self._params(row) for node in nodes if (row := _row(node)) != node.stored)
        execute_many(_WRITE, changed)
        self._save_members([(each, node.pk) for node in nodes for each in node.members])
        if gone := self._read - {node.pk for node in nodes}:
            Topic.objects.filter(pk__in=gone).delete()
        fetch(_BUMP, {"pk": self.top.pk})

    def _save_members(self, members: list[tuple[Member, int | None]]) -> None:
        moved = {each.pk: leaf for each, leaf in members if each.stored_in not in (None, leaf)}
        fetch(_MOVE, {"pks": array(moved), "topics": array(moved.values())})
        new = (
            {"pk": each.pk, "topic": leaf, "vector": each.vector, "wording": each.wording}
            for each, leaf in members
            if each.stored_in is None
        )
        execute_many(_PLACE, new)

    def _node(self, row: tuple[Any, ...]) -> Node:
        self._read.add(row[0])
        node = Node(*row)
        node.is_open, node.is_stale, node.stored = False, False, row
        return node

    def _params(self, row: tuple[Any, ...]) -> dict[str, Any]:
        params = dict(zip(_COLUMNS, row, strict=True))
        lists = {name: text_array(params[name]) for name in ("themes", "entities")}
        return {**params, **lists, **self._where, "tag": self.tag}


def _row(node: Node) -> tuple[Any, ...]:
    return (
        *(node.pk, node.parent_pk, node.uid, node.is_leaf, node.size, node.label, node.themes),
        *(node.entities, node.medoid, node.total, node.medoid_vector, node.wording, node.changes),
    )
