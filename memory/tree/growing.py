"""Putting memories into a tree and taking them out, and keeping it in shape meanwhile."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from memory.tree.labels import label_children, label_top
from memory.tree.nodes import Member, Node, member_vectors, node_vectors
from memory.tree.splitting import FEWEST, MOST, split
from memory.tree.store import Tree
from memory.tree.vectors import read_total, unpack
from memory.tree.wording import pooled

LEAF_MOST = 30
"""A leaf with more memories splits."""
JOIN_AT = 20
"""A topic that is down to this many becomes a leaf again."""
REBUILT_MOST = 6000
"""A larger topic is never read whole: its subtopics are regrouped instead."""

# A topic is built anew once this share of it has come or gone, so a memory pays for a few
# rebuilds on each level, however large the tree.
_WORN_AT = 0.25
_PIECES_TO_REGROUP = 200
# Of the memories in an old topic or a new one, the share in both for the id to be kept.
_SAME_TOPIC = 0.3


def take_out(tree: Tree, memory_pks: set[int]) -> None:
    ways = tree.ways_to(memory_pks)
    level = [tree.top] if tree.top.pk in ways else []
    while level:
        tree.open(level)
        level = [child for node in level for child in node.children if child.pk in ways]
    for node in reversed(list(tree.top.walk())):
        if node.pk in ways:
            node.members = [each for each in node.members if each.pk not in memory_pks]
            node.children = [child for child in node.children if child.size]
            size = len(node.members) + sum(child.size for child in node.children)
            _resize(node, size - node.size)


def put_in(tree: Tree, members: list[Member]) -> None:
    """Each goes down by the nearest centroid."""
    level = [(tree.top, members)] if members else []
    while level:
        tree.open(node for node, _ in level)
        below = []
        for node, arriving in level:
            _resize(node, len(arriving))
            if not node.children:
                node.is_leaf = True
                node.members += arriving
                continue
            nearest = (member_vectors(arriving) @ node_vectors(node.children).T).argmax(axis=1)
            for place in np.unique(nearest):
                rows = np.flatnonzero(nearest == place)
                below.append((node.children[place], [arriving[row] for row in rows]))
        level = below


def settle(tree: Tree, *, renew: bool) -> None:
    """Split, join, sum up and label whatever has changed. `renew` also rebuilds what is worn."""
    if tree.top.size and tree.top.is_stale:
        _settle(tree, tree.top, renew)
        label_top(tree.top)


def _settle(tree: Tree, node: Node, renew: bool) -> None:
    if node.is_leaf:
        is_due = node.size > LEAF_MOST
    else:
        is_due = node.size <= JOIN_AT or len(node.children) < FEWEST
        is_due |= renew and node.changes > _WORN_AT * node.size
    if is_due and (node.is_leaf or node.size <= REBUILT_MOST):
        tree.open_fully(node)
        members = sorted(node.held(), key=lambda member: member.pk)
        _replace(node, _build(members, member_vectors(members)))
        return
    for child in node.children:
        if child.is_stale:
            _settle(tree, child, renew)
    if is_due:
        pieces = _pieces(tree, node)
        _replace(node, _regroup(pieces, node_vectors(pieces)))
    else:
        _sum_up(node)


def _build(members: list[Member], vectors: np.ndarray) -> Node:
    if len(members) <= LEAF_MOST:
        return _sum_up(Node(members=members))
    parts = [_build([members[row] for row in rows], vectors[rows]) for rows in split(vectors)]
    return _sum_up(Node(is_leaf=False, children=parts), members)


def _regroup(pieces: list[Node], vectors: np.ndarray) -> Node:
    parts = pieces
    if len(pieces) > MOST:
        parts = [_regroup([pieces[row] for row in rows], vectors[rows]) for rows in split(vectors)]
    return _sum_up(Node(is_leaf=False, children=parts))


def _pieces(tree: Tree, node: Node) -> list[Node]:
    """The subtopics that are small enough to be moved whole."""
    pieces, level = [], [node]
    while level:
        tree.open(level)
        below = [child for each in level for child in each.children]
        level = [c for c in below if not c.is_leaf and c.size * _PIECES_TO_REGROUP > node.size]
        pieces += [child for child in below if child not in level]
    return pieces


def _replace(old: Node, new: Node) -> None:
    """Give `old` what `new` holds, keeping the ids of subtopics that are much as they were."""
    kept = set(old.walk()) & set(new.walk())
    _inherit_ids(_contents(old, kept), _contents(new, kept))
    for name in ("is_leaf", "children", "members", "medoid", "medoid_vector", "total", "wording"):
        setattr(old, name, getattr(new, name))
    old.changes, old.is_stale = 0, False


def _contents(top: Node, kept: set[Node]) -> dict[Node, list[Node | Member]]:
    """For each subtopic above the pieces that are kept, the pieces or the members under it."""
    contents: dict[Node, list[Node | Member]] = {}

    def gather(node: Node) -> list[Node | Member]:
        if node in kept:
            return [node]
        below = (each for child in node.children for each in gather(child))
        contents[node] = [*node.members, *below]
        return contents[node]

    gather(top)
    del contents[top]
    return contents


def _inherit_ids(
    old: dict[Node, list[Node | Member]], new: dict[Node, list[Node | Member]]
) -> None:
    holders = defaultdict(list)
    for node, held in old.items():
        for each in held if node.pk else ():
            holders[each].append(node)
    likenesses = []
    for node, held in new.items():
        for former, shared in Counter(h for each in held for h in holders[each]).items():
            if (likeness := shared / (len(held) + len(old[former]) - shared)) >= _SAME_TOPIC:
                likenesses.append((likeness, node, former))
    taken = set()
    for _, node, former in sorted(likenesses, key=lambda each: -each[0]):
        if node.pk is None and former not in taken:
            node.pk, node.uid, node.stored = former.pk, former.uid, former.stored
            taken.add(former)


def _sum_up(node: Node, members: Sequence[Member] = ()) -> Node:
    """Without all its `members` at hand, its medoid is the most central of its children's."""
    if node.is_leaf:
        members = node.members
        node.size, total = len(members), member_vectors(members).sum(axis=0)
        node.wording = pooled([member.wording for member in members])
    else:
        node.size = sum(child.size for child in node.children)
        total = np.sum([read_total(child.total) for child in node.children], axis=0)
        node.wording = pooled([child.wording for child in node.children])
        label_children(node)
    candidates: list[tuple[int | None, bytes]] = [(each.pk, each.vector) for each in members]
    candidates = candidates or [(child.medoid, child.medoid_vector) for child in node.children]
    closeness = unpack([vector for _, vector in candidates]) @ total
    node.medoid, node.medoid_vector = candidates[closeness.argmax()]
    node.total, node.is_stale = total.tobytes(), False
    return node


def _resize(node: Node, by: int) -> None:
    node.size += by
    node.changes += abs(by)
    node.is_stale = True
