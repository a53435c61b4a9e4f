"""Where each box and line of a lineage goes: roots on the left, the claim on the right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from orgs.claims.access import UNKNOWN_HOLDER, Holder
from orgs.claims.shapes import RootData
from orgs.lineage.tracing import Lineage
from orgs.lineage.viewing import opened
from orgs.reach import Standing

ROOTS_DRAWN = 40
_WIDTH, _ACROSS, _DOWN, _FULL_WIDTH = 256, 72, 12, 912
_ROOT_HEIGHT, _CLAIM_HEIGHT = 56, 96


@dataclass(slots=True, eq=False)
class Node:
    height: int
    root: RootData | None = None
    lineage: Lineage | None = None
    """Only of a claim that the reader reads."""
    holder: str = ""
    fallen: bool = False
    column: int = 0
    x: int = 0
    y: int = 0
    sources: list[tuple["Node", bool]] = field(default_factory=list)
    """Each with whether it still carries support."""


@dataclass(frozen=True, slots=True)
class Drawing:
    nodes: list[Node]
    lines: list[tuple[str, bool]]
    width: int
    height: int
    undrawn: int
    node_width: int = _WIDTH


def draw(
    standing: Standing, lineage: Lineage, roots: Sequence[RootData], holders: Mapping[int, Holder]
) -> Drawing:
    nodes = [Node(_ROOT_HEIGHT, root=root, fallen=bool(root["fell"])) for root in roots]
    nodes = nodes[:ROOTS_DRAWN]
    pointed = {uid: node for node in nodes if node.root for uid in node.root["evidence"]}
    claims: dict[int, Node] = {}
    # A basis is older than what rests on it, so each is placed before it is needed.
    for each in sorted(opened(standing, lineage), key=lambda each: each.claim.pk):
        is_read = each.claim.space_id in standing.space_ids
        holder = holders.get(each.claim.space_id, UNKNOWN_HOLDER).name
        node = Node(_CLAIM_HEIGHT if is_read else _ROOT_HEIGHT, holder=holder)
        node.lineage = each if is_read else None
        node.fallen = each.status in ("retracted", "refuted")
        grounds = each.own if is_read else [*each.own, *each.grounds]
        given = (pointed[g.evidence.uid] for g in grounds if g.evidence.uid in pointed)
        bases = (claims[base.claim.pk] for base in each.bases if is_read)
        node.sources = [(s, not s.fallen) for s in dict.fromkeys([*given, *bases])]
        node.column = 1 + max((source.column for source, _ in node.sources), default=0)
        claims[each.claim.pk] = node
    nodes += claims.values()
    width, height = _arrange(nodes)
    lines = [(_curve(source, node), holds) for node in nodes for source, holds in node.sources]
    return Drawing(nodes, lines, width, height, max(len(roots) - ROOTS_DRAWN, 0))


def _arrange(nodes: list[Node]) -> tuple[int, int]:
    """Each box sits level with the middle of its sources, as far as its neighbours let it."""
    last = max(node.column for node in nodes)
    step = max(_WIDTH + _ACROSS, min(2 * _WIDTH, (_FULL_WIDTH - _WIDTH) // last))
    users: dict[Node, Node] = {}
    for node in sorted(nodes, key=lambda node: node.column):
        users |= {source: node for source, _ in node.sources if source not in users}
    # A root goes just before its nearest claim, so that its line passes behind no box.
    for root in (node for node in users if node.root):
        root.column = users[root].column - 1
    order = {node: at for at, node in enumerate(nodes)}
    for column in range(last + 1):
        here = [node for node in nodes if node.column == column]
        here.sort(key=lambda n: (not n.sources, _middle(n), order[users.get(n, n)]))
        floor = 0
        for node in here:
            node.x, node.y = column * step, max(floor, _middle(node) - node.height // 2)
            floor = node.y + node.height + _DOWN
    if len(alone := [node for node in nodes if not node.column]) == 1:
        alone[0].y = (_CLAIM_HEIGHT - _ROOT_HEIGHT) // 2
    return last * step + _WIDTH, max(node.y + node.height for node in nodes)


def _middle(node: Node) -> int:
    middles = [source.y + source.height // 2 for source, _ in node.sources]
    return sum(middles) // len(middles) if middles else 0


def _curve(start: Node, end: Node) -> str:
    x1, y1, x2, y2 = start.x + _WIDTH, start.y + start.height // 2, end.x, end.y + end.height // 2
    bend = (x1 + x2) // 2
    return f"M{x1} {y1}C{bend} {y1} {bend} {y2} {x2} {y2}"
