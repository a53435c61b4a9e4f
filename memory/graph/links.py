"""Reading the edges at some memories: the stored ones, and those that other rows imply."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from memory.index.layout import ENTITY_WEIGHT, ORDINAL_BITS, THREAD_SLOTS
from memory.reading.scope import Scope
from memory.sql import array, fetch

Kind = Literal[
    "time",
    "similar",
    "entity",
    "cause",
    "nest",
    "wiki",
    "together",
    "duplicate",
    "conflict",
    "derived",
]
KINDS: tuple[Kind, ...] = get_args(Kind)

PER_KIND = 24
"""A walk follows this many edges of each kind from a memory: its own, then the strongest."""
# No look-up reads more rows than this, however many memories point at one.
_SCANNED = 2000
_EVENTS_SCANNED = 200
# A rare name joins all who have it. Any other joins each only to the one before and the one after.
_RARE_NAME = 9
_COMMON_NAME = 64


class Link(NamedTuple):
    """docs/graph.md says which way each kind points."""

    source: int
    target: int
    kind: Kind
    weight: float

    def other(self, pk: int) -> int:
        return self.target if self.source == pk else self.source


class Links(NamedTuple):
    links: list[Link]
    cut: bool
    """Whether a memory had more of some kind."""


# Each query below gives, for a memory `s`: the other memory, whether `s` is the source, a weight.


def _stored(kind: str, *, weight: str = "weight", outward: bool = True) -> str:
    return f"""(
        SELECT target_id, {outward}, {weight} FROM memory_edge
        WHERE source_id = s.id AND kind = '{kind}'
    ) UNION ALL (
        SELECT source_id, {not outward}, {weight} FROM memory_edge
        WHERE target_id = s.id AND kind = '{kind}' LIMIT {_SCANNED}
    )"""


def _both_ways(query: str) -> str:
    ways = [(">", "ASC", True), ("<", "DESC", False)]
    return " UNION ALL ".join(
        f"({query.format(beyond=beyond, order=order, later=later)})"
        for beyond, order, later in ways
    )


_SHOWN = "n.hidden IS NULL AND n.corrected_at IS NULL"
_IN_THREAD = f"""
SELECT id, {{later}}, 1 FROM memory_memory n WHERE slot {{beyond}} s.slot AND {_SHOWN}
    AND slot BETWEEN s.slot & {-THREAD_SLOTS} AND s.slot | {THREAD_SLOTS - 1}
ORDER BY slot {{order}} LIMIT 1
"""
_LONE_EVENT = f"""
SELECT id, {{later}}, 1 FROM (
    SELECT id, at, type, slot, collection_id, hidden, corrected_at FROM memory_memory
    WHERE s.type = 'episodic' AND s.slot IS NULL AND space_id = s.space_id
        AND (at, id) {{beyond}} (s.at, s.id)
    ORDER BY at {{order}}, id {{order}} LIMIT {_EVENTS_SCANNED}
) AS n WHERE type = 'episodic' AND slot IS NULL AND collection_id = s.collection_id AND {_SHOWN}
ORDER BY at {{order}}, id {{order}} LIMIT 1
"""
_VERSIONS = """
SELECT s.successor_id, true, 1
UNION ALL SELECT id, false, 1 FROM memory_memory WHERE successor_id = s.id
"""
_WITH_NAME = f"""
SELECT passage_id >> {ORDINAL_BITS} AS id FROM memory_posting
WHERE space_id = s.space_id AND term = name.term AND weight = {ENTITY_WEIGHT}
    AND collection_id = s.collection_id
"""
_NEAREST = f"""{_WITH_NAME} AND passage_id {{beyond}} s.id << {ORDINAL_BITS}
ORDER BY passage_id {{order}}
LIMIT CASE WHEN holders.count > {_RARE_NAME} THEN 1 ELSE {_RARE_NAME} END
"""
_ENTITY = f"""
SELECT near.id, near.id < s.id, 1.0 / greatest(holders.count - 1, 1) FROM (
    SELECT term FROM memory_posting WHERE memory_id = s.id AND weight = {ENTITY_WEIGHT} LIMIT 32
) AS name,
LATERAL (SELECT count(*) FROM ({_WITH_NAME} LIMIT {_COMMON_NAME}) AS counted) AS holders,
LATERAL ({_both_ways(_NEAREST)}) AS near
"""
_DECIDED = """
SELECT theirs.memory_id, {outward}, CASE c.kind WHEN 'caused_by' THEN 0.5 ELSE 0.25 END
FROM memory_premise ours JOIN memory_cause c ON c.{ours} = ours.decision_id
JOIN memory_premise theirs ON theirs.decision_id = c.{theirs}
WHERE ours.memory_id = s.id AND NOT EXISTS (
    SELECT FROM memory_decision
    WHERE id IN (c.earlier_id, c.decision_id) AND dismissed_at IS NOT NULL
)
"""
# A link leads to the start of the note that has the name now.
_NOTE = f"""(
    SELECT n.id FROM (
        SELECT memory_id FROM memory_notename WHERE key = name.key AND NOT is_link
        ORDER BY memory_id LIMIT {_SCANNED}
    ) AS holder, LATERAL (SELECT * FROM memory_memory WHERE id = holder.memory_id OFFSET 0) AS n
    WHERE {_SHOWN} AND n.collection_id = s.collection_id
    ORDER BY n.status <> 'current', n.position, n.id LIMIT 1
)"""
_LINKING = "FROM memory_notename WHERE key = name.key AND is_link"
_WIKI = f"""
SELECT {_NOTE}, true, 1 FROM memory_notename name WHERE memory_id = s.id AND is_link
UNION ALL SELECT linking.memory_id, false, 1 FROM (
    SELECT key FROM memory_notename name WHERE memory_id = s.id AND NOT is_link
        AND CASE WHEN EXISTS (SELECT {_LINKING}) THEN {_NOTE} = s.id END OFFSET 0
) AS name, LATERAL (SELECT memory_id {_LINKING} LIMIT {_SCANNED}) AS linking
"""
_DERIVATIONS = f"FROM memory_derivation WHERE {{}} = s.id LIMIT {_SCANNED}"
_OTHERS: dict[Kind, list[str]] = {
    "time": [_both_ways(_IN_THREAD), _both_ways(_LONE_EVENT), _VERSIONS],
    "similar": [_stored("similar")],
    "entity": [_ENTITY],
    "cause": [
        _stored("cause"),
        _stored("because", outward=False),
        _DECIDED.format(outward=True, ours="earlier_id", theirs="decision_id"),
        _DECIDED.format(outward=False, ours="decision_id", theirs="earlier_id"),
    ],
    "nest": [_stored("nest")],
    "wiki": [_WIKI],
    "together": [_stored("together", weight="weight / (weight + 2)")],
    "duplicate": [_stored("duplicate")],
    "conflict": [
        "SELECT earlier_id, true, 1 FROM memory_conflict WHERE later_id = s.id AND kept IS NULL",
        "SELECT later_id, false, 1 FROM memory_conflict WHERE earlier_id = s.id AND kept IS NULL",
    ],
    "derived": [
        f"SELECT origin_id, true, 1 {_DERIVATIONS.format('memory_id')}",
        f"SELECT memory_id, false, 1 {_DERIVATIONS.format('origin_id')}",
    ],
}
_LINKS = """
SELECT s.id, found.* FROM unnest(%(at)s::int8[]) AS given(id),
LATERAL (SELECT * FROM memory_memory WHERE id = given.id OFFSET 0) AS s, LATERAL (
    SELECT e.id, e.outward, max(e.weight)::float8 AS weight
    FROM ({others}) AS e(id, outward, weight),
    LATERAL (SELECT * FROM memory_memory WHERE id = e.id OFFSET 0) AS m
    WHERE m.id <> s.id AND m.collection_id = s.collection_id AND {scope}
    GROUP BY 1, 2 ORDER BY 2 DESC, 3 DESC, 1 LIMIT %(most)s::int4
) AS found
"""


def links_at(
    scope: Scope, pks: Iterable[int], *, kinds: Iterable[Kind] | None = None, most: int = PER_KIND
) -> Links:
    """The edges between these memories and any in scope, up to `most` of a kind at each."""
    params = scope.params | {"at": array(sorted(pks)), "most": most + 1}
    found: dict[tuple[int, int, Kind], Link] = {}
    cut = False
    for kind in dict.fromkeys(kinds or KINDS):
        others = " UNION ALL ".join(f"({query})" for query in _OTHERS[kind])
        seen = Counter[int]()
        for pk, other, outward, weight in fetch(
            _LINKS.format(others=others, scope=scope.sql), params
        ):
            seen[pk] += 1
            if seen[pk] > most:
                cut = True
                continue
            source, target = (pk, other) if outward else (other, pk)
            found[source, target, kind] = Link(source, target, kind, weight)
    return Links(list(found.values()), cut)


def shown(scope: Scope) -> Scope:
    """What a graph shows: the past too, unless a time is given, but nothing hidden or corrected."""
    if scope.is_dated or scope.looks_back:
        return scope.holding()
    return scope.where("m.hidden IS NULL AND m.corrected_at IS NULL")
