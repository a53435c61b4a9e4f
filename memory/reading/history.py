"""How a memory, or what is known of an entity, changed over time."""

from collections import defaultdict
from typing import cast

from django.db.models import Q

from memory import sql
from memory.access import no_such_memory
from memory.index.layout import ORDINAL_BITS
from memory.models import Memory, Revision
from memory.reading.rows import iso, memories_by_pk, select_memories
from memory.reading.scope import Scope
from memory.shapes import Change, History, MemoryData, Version
from memory.text.terms import entity_term, mention_term
from memory.text.words import fold

MOST_VERSIONS = 500
EDITED = "edited"
MOST_NAMES = 24
NAMES_COUNTED_IN = 2000

_MENTIONING = f"""
SELECT DISTINCT passage_id >> {ORDINAL_BITS} FROM memory_posting p
WHERE p.space_id = ANY(%(spaces)s::int8[]) AND p.term = ANY(%(terms)s::int8[]) AND {{place}}
ORDER BY 1 DESC LIMIT {MOST_VERSIONS + 1}
"""
# The newest of each space come straight from an index, however many memories there are.
_COMMON_NAMES = f"""
SELECT mode() WITHIN GROUP (ORDER BY name) FROM unnest(%(spaces)s::int8[]) AS space(id), LATERAL (
    SELECT m.entities FROM memory_memory m WHERE m.space_id = space.id AND {{scope}}
    ORDER BY m.at DESC, m.id DESC LIMIT {NAMES_COUNTED_IN}
) AS newest, unnest(newest.entities) AS name
GROUP BY lower(name) ORDER BY count(*) DESC, 1 LIMIT {MOST_NAMES}
"""


def history_of_memory(scope: Scope, uid: str) -> History:
    found = select_memories(scope.where("m.uid = %(uid)s", uid=uid))
    if not found:
        raise no_such_memory(uid)
    [asked] = found
    shown = scope.where("m.hidden IS NULL OR m.id = %(asked)s", asked=asked)
    return _history(shown, linked_versions([asked]))


def history_of_entity(scope: Scope, name: str) -> History:
    terms = sql.array([entity_term(name), mention_term(fold(name))])
    rows = sql.fetch(_MENTIONING.format(place=scope.place("p")), scope.params | {"terms": terms})
    return _history(scope.where("m.hidden IS NULL"), linked_versions([pk for (pk,) in rows]))


def common_names(scope: Scope) -> list[str]:
    """The entities that the newest memories name most often, commonest first."""
    shown = scope.where("m.hidden IS NULL")
    return [name for (name,) in sql.fetch(_COMMON_NAMES.format(scope=shown.sql), shown.params)]


def linked_versions(pks: list[int]) -> list[int]:
    """These memories, and all that they superseded or were superseded by, nearest first."""
    seen, frontier = dict.fromkeys(pks), pks
    while frontier and len(seen) <= MOST_VERSIONS:
        known = list(Memory.objects.filter(pk__in=frontier).values_list("lineage", "successor_id"))
        linked = Memory.objects.filter(
            Q(lineage__in={lineage for lineage, _ in known})
            | Q(pk__in=[successor for _, successor in known if successor])
            | Q(successor_id__in=frontier)
        )
        newest = linked.order_by("-pk").values_list("pk", flat=True)[: MOST_VERSIONS + 1]
        frontier = [pk for pk in newest if pk not in seen]
        seen.update(dict.fromkeys(frontier))
    return list(seen)


def _history(scope: Scope, pks: list[int]) -> History:
    memories = memories_by_pk(scope, pks[:MOST_VERSIONS])
    revisions = defaultdict(list)
    known = Revision.objects.filter(memory_id__in=memories)
    for revision in known.filter(known_until__lte=scope.now).order_by("-pk"):
        revisions[revision.memory_id].append(revision)
    versions = []
    links = Memory.objects.filter(pk__in=memories).order_by("valid_from", "pk")
    for pk, successor, why, corrected in links.values_list(
        "pk", "successor_id", "succession", "corrected_at"
    ):
        replaced_by = memories[successor]["id"] if successor in memories else None
        ended = memories[pk]["status"] != "current" or replaced_by
        latest = Version(
            **memories[pk],
            known_from=memories[pk]["recorded_at"],
            known_until=iso(corrected) if corrected and corrected <= scope.now else None,
            superseded_by=replaced_by,
            why=why if ended else None,
            changes=[],
        )
        versions += _wordings(latest, revisions[pk])
    return History(versions=versions, truncated=len(pks) > MOST_VERSIONS)


def _wordings(latest: Version, newest_first: list[Revision]) -> list[Version]:
    """A version for each text that one memory has had, oldest first."""
    versions = [latest]
    state = cast(dict[str, object], dict(latest))
    for revision in newest_first:
        moment = iso(revision.known_until)
        versions[-1]["changes"].insert(0, Change(at=moment, reason=revision.reason))
        state = state | revision.fields
        if "text" in revision.fields:
            versions[-1]["known_from"] = moment
            then: dict[str, object] = {
                "status": "superseded",
                "valid_from": iso(revision.valid_from),
                "valid_until": revision.valid_until and iso(revision.valid_until),
                "known_until": moment,
                "superseded_by": latest["id"],
                "why": EDITED,
                "changes": [],
            }
            versions.append(cast(Version, state | then))
    return versions[::-1]


def version_at(scope: Scope, pk: int) -> MemoryData | None:
    """The memory if it held at the scope's time, or else the version of it that did."""
    holding = memories_by_pk(scope.holding(), linked_versions([pk])[:MOST_VERSIONS])
    return holding.get(pk) or next(iter(holding.values()), None)
