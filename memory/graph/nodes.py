"""From primary keys to the nodes and edges that callers are shown."""

from collections.abc import Iterable, Mapping
from typing import cast

from psycopg.rows import dict_row

from memory.access import no_such_memory
from memory.graph.links import Link
from memory.graph.shapes import EdgeData, NodeData
from memory.reading.rows import iso, memories_by_pk, rows_by
from memory.reading.scope import Scope
from memory.sql import array, fetch

_TEXT_CHARS = 200
_NODES = f"""
SELECT m.id AS pk, m.uid AS id, left(m.text, {_TEXT_CHARS + 1}) AS text, m.title, m.type, m.kind,
    m.at, {{start}} AS valid_from, {{end}} AS valid_until, {{status}} AS status, m.pinned,
    m.origin, m.space_id AS owner,
    (SELECT name FROM memory_collection WHERE id = m.collection_id) AS collection,
    (SELECT novelty FROM memory_node WHERE memory_id = m.id) AS novelty
FROM {rows_by("id", "pks")} WHERE {{scope}}
"""


def pk_of(scope: Scope, uid: str) -> int:
    query = f"SELECT m.id FROM memory_memory m WHERE m.uid = %(uid)s AND {scope.sql}"
    for (pk,) in fetch(query, scope.params | {"uid": uid}):
        return int(pk)
    raise no_such_memory(uid)


def nodes_by_pk(scope: Scope, pks: Iterable[int]) -> dict[int, NodeData]:
    """In the order given."""
    query = _NODES.format(
        start=scope.column("valid_from"),
        end=scope.column("valid_until"),
        status=scope.status,
        scope=scope.sql,
    )
    params = scope.params | {"pks": array(dict.fromkeys(pks))}
    nodes = {row.pop("pk"): row for row in fetch(query, params, rows=dict_row)}
    as_known = memories_by_pk(scope, nodes) if scope.looks_back else {}
    for pk, node in nodes.items():
        for name in ("at", "valid_from", "valid_until"):
            node[name] = node[name] and iso(node[name])
        node["owner"] = scope.owners.get(node["owner"])
        node |= {name: value for name, value in as_known.get(pk, {}).items() if name in node}
        if len(node["text"]) > _TEXT_CHARS:
            node["text"] = node["text"][: _TEXT_CHARS - 1] + "…"
    return cast(dict[int, NodeData], nodes)


def edge_data(link: Link, nodes: Mapping[int, NodeData]) -> EdgeData:
    source, target = nodes[link.source]["id"], nodes[link.target]["id"]
    return EdgeData(source=source, target=target, kind=link.kind, weight=round(link.weight, 4))
