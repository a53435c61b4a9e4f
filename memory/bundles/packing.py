"""Writing a bundle. Items are in the order they were stored, and name each other by their place,
so the same memories give the same bundle in any account."""

import base64
import gzip
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any

from django.db.models import F, Prefetch, QuerySet
from django.utils import timezone

from core import limits
from core.errors import NotFound
from fernery.secrets import redact
from memory.bundles import items
from memory.bundles.encoding import to_json
from memory.bundles.items import columns
from memory.bundles.paths import distinct_name
from memory.bundles.seals import seal
from memory.bundles.selection import AT_ONCE, Selection
from memory.files.blobs import open_blob
from memory.models import (
    Attachment,
    Blob,
    Cause,
    Collection,
    Conflict,
    Decision,
    Derivation,
    Edge,
    Memory,
    Outcome,
    Piece,
    Premise,
    Revision,
    Source,
)
from memory.sql import array, fetch

Rows = Iterator[dict[str, Any]]

TOO_LARGE = (
    f"Attachments over {limits.BUNDLED_FILE_BYTES // 1024**2} MB are placeholders. "
    "A markdown export with media holds them."
)

_PART_CHARS = limits.NAME_CHARS // 2 - 10
_LINEAGES = """
SELECT lineage, min(id) FROM memory_memory WHERE id = ANY(%(pks)s::int8[])
GROUP BY lineage HAVING count(*) > 1
"""
_COLLECTIONS = "SELECT DISTINCT collection_id FROM memory_memory WHERE id = ANY(%(pks)s::int8[])"


def write_bundle(selection: Selection, file: IO[bytes]) -> None:
    packer = _Packer(selection)
    head = {"format": items.FORMAT, "version": items.VERSION, "exported_at": timezone.now()}
    with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as bundle:
        bundle.write(to_json(head).removesuffix(b"}"))
        for section in items.SECTIONS:
            bundle.write(b',\n"%s":[' % section.encode())
            for index, row in enumerate(getattr(packer, section)()):
                bundle.write((b",\n" if index else b"\n") + to_json(row))
            bundle.write(b"]")
        bundle.write(b"}\n")


class _Packer:
    """A method for each section."""

    def __init__(self, selection: Selection) -> None:
        self._selection, self._ref = selection, selection.ref
        self._spaces = [space.pk for space in selection.scope.spaces]
        collections = Collection.objects.filter(space__in=self._spaces).order_by("pk")
        if name := selection.scope.collection:
            collections = collections.filter(name=name)
        if not selection.is_whole:
            used = fetch(_COLLECTIONS, {"pks": array(selection.pks)})
            collections = collections.filter(pk__in=[pk for (pk,) in used])
        self._collections = {each.pk: each for each in collections}
        self._name_apart()
        # Nobody reads another space's decisions, or the addresses and options of its sources.
        self._own = [
            pk for pk, each in self._collections.items() if each.space_id == selection.own_space
        ]
        self._decisions: dict[int | None, int] = {}
        self._sources: dict[int, int] = {}

    def collections(self) -> Rows:
        for each in sorted(self._collections.values(), key=lambda each: each.name):
            yield {"name": each.name, "description": each.description}

    def files(self) -> Rows:
        attached = Attachment.objects.filter(blob__space__in=self._spaces)
        # Where one memory has the bytes and another only a placeholder, the bytes are taken.
        in_order = attached.order_by("-blob__stored").values_list("blob__sha256", "blob", "memory")
        chosen: dict[str, int] = {}
        for sha256, pk, memory in in_order.iterator():
            if self._ref(memory):
                chosen.setdefault(sha256, pk)
        for sha256, pk in sorted(chosen.items()):
            self._selection.advance(0)
            blob = Blob.objects.get(pk=pk)
            described = {"sha256": sha256, "size": blob.size, "media_type": blob.media_type}
            yield described | {"data": self._bytes_of(blob)}

    def memories(self) -> Rows:
        firsts = dict(fetch(_LINEAGES, {"pks": array(self._selection.pks)}))
        names = columns(items.MemoryItem, but=("attachments", "origin_seal"))
        for batch in self._selection.batches(shown=True):
            attached = defaultdict(list)
            files = Attachment.objects.filter(memory_id__in=batch).order_by("pk")
            for pk, name, sha256 in files.values_list("memory", "name", "blob__sha256"):
                attached[pk].append({"name": name, "sha256": sha256})
            earlier = earlier_sources(batch)
            rows = Memory.objects.filter(pk__in=batch).order_by("pk")
            for row in rows.values("pk", "space", "collection", *names):
                pk, space = row.pop("pk"), row.pop("space")
                if space != self._selection.own_space:
                    row["origin"] = self._selection.scope.owners[space][: limits.NAME_CHARS]
                yield {
                    "ref": self._ref(pk),
                    **self._selection.names.hide(row, *earlier[pk]),
                    "collection": self._collections[row["collection"]].name,
                    "successor": self._ref(row["successor"]),
                    "lineage": self._ref(firsts.get(row["lineage"], pk)),
                    "attachments": attached[pk],
                    "origin_seal": seal(row["origin"], row["text"]),
                }

    def revisions(self) -> Rows:
        for batch in self._selection.batches():
            earlier = earlier_sources(batch)
            rows = Revision.objects.filter(memory_id__in=batch).order_by("memory_id", "pk")
            shown = rows.values(*columns(items.RevisionItem), source=F("memory__source"))
            for row in shown.iterator(AT_ONCE):
                sources = (row.pop("source"), *earlier[row["memory"]])
                fields = self._selection.names.hide(row["fields"], *sources)
                yield row | {"memory": self._ref(row["memory"]), "fields": fields}

    def derivations(self) -> Rows:
        for memory, origin in self._pairs(Derivation.objects.all(), "memory_id", "origin_id"):
            yield {"memory": memory, "origin": origin}

    def nesting(self) -> Rows:
        nests = Edge.objects.filter(kind=Edge.Kind.NEST, source__collection=F("target__collection"))
        for memory, parent in self._pairs(nests, "source_id", "target_id"):
            yield {"memory": memory, "parent": parent}

    def conflicts(self) -> Rows:
        rows = Conflict.objects.filter(space__in=self._spaces).order_by("pk")
        for row in rows.values(*columns(items.ConflictItem)).iterator():
            sides = {side: self._ref(row[side]) for side in ("earlier", "later")}
            if all(sides.values()):
                yield row | sides

    def decisions(self) -> Rows:
        rows = Decision.objects.filter(collection_id__in=self._own).prefetch_related(
            Prefetch("premises", Premise.objects.order_by("pk")),
            Prefetch("causes", Cause.objects.order_by("pk")),
        )
        for decision in rows.order_by("pk").iterator(AT_ONCE):
            premises = [each.memory_id for each in decision.premises.all() if each.memory_id]
            is_complete = all(map(self._ref, premises))
            if self._selection.is_whole or (premises and is_complete):
                self._decisions[decision.pk] = len(self._decisions) + 1
                yield self._decision(decision, is_complete)

    def outcomes(self) -> Rows:
        rows = Outcome.objects.filter(decision__collection_id__in=self._own)
        for row in rows.order_by("pk").values(*columns(items.OutcomeItem)).iterator():
            links = {name: self._decisions.get(row[name]) for name in ("decision", "instead")}
            if links["decision"]:
                yield row | links

    def sources(self) -> Rows:
        rows = Source.objects.filter(collection_id__in=self._own)
        for row in rows.order_by("pk").values("pk", "collection", *columns(items.SourceItem)):
            self._selection.advance(0)
            pk = row.pop("pk")
            pieces = Piece.objects.filter(source_id=pk, memory__isnull=False)
            held = {bool(self._ref(each)) for each in pieces.values_list("memory", flat=True)}
            if True in held or (self._selection.is_whole and row["loaded_at"]):
                self._sources[pk] = len(self._sources) + 1
                # It is stored whole, to be fetched again. A bundle gets handed to others.
                if redact(row["url"] or "")[1]:
                    row["url"] = None
                yield {
                    "ref": self._sources[pk],
                    **self._selection.names.hide(row, row["name"]),
                    "collection": self._collections[row["collection"]].name,
                    "name": self._selection.names.of(row["name"]),
                    # With only a part of its memories, the same file again is not "unchanged".
                    "digest": "" if False in held else row["digest"],
                }

    def pieces(self) -> Rows:
        for pk, ref in self._sources.items():
            self._selection.advance(0)
            rows = Piece.objects.filter(source_id=pk).order_by("pk")
            for row in rows.values(*columns(items.PieceItem)).iterator():
                if (memory := self._ref(row["memory"])) or row["memory"] is None:
                    yield row | {"source": ref, "memory": memory}

    def _name_apart(self) -> None:
        """A bundle has no spaces, so another's collection goes under its owner's name."""
        own, owners = self._selection.own_space, self._selection.scope.owners
        held = self._collections.values()
        taken = {each.name.casefold(): 1 for each in held if each.space_id == own}
        for each in (each for each in held if each.space_id != own):
            name = f"{owners[each.space_id][:_PART_CHARS]} - {each.name[:_PART_CHARS]}"
            each.name, each.description = distinct_name(name, taken), ""

    def _pairs(self, links: QuerySet[Any], one: str, other: str) -> Iterator[tuple[int, int]]:
        """The refs of the links that have both ends in the export."""
        held = links.filter(**{f"{one.removesuffix('_id')}__collection__in": self._collections})
        for first, second in held.order_by(one, other).values_list(one, other).iterator():
            if (start := self._ref(first)) and (end := self._ref(second)):
                yield start, end

    def _decision(self, decision: Decision, is_complete: bool) -> dict[str, Any]:
        own = columns(items.DecisionItem, but=("replaces", "premises", *Cause.Kind.values))
        row = {
            "ref": self._decisions[decision.pk],
            "collection": self._collections[decision.collection_id].name,
            **{name: getattr(decision, name) for name in own},
            "replaces": self._decisions.get(decision.replaces_id),
            **{kind: [] for kind in Cause.Kind.values},
            "premises": [
                {"memory": self._ref(each.memory_id), "relied_at": each.relied_at}
                for each in decision.premises.all()
            ],
        }
        for cause in decision.causes.all():
            if cause.earlier_id in self._decisions:
                row[cause.kind].append(self._decisions[cause.earlier_id])
        if not is_complete:
            self._selection.warn(
                "Some decisions rest on memories outside this export. After an import, those "
                "premises read as erased."
            )
            # It was written from the text of premises that this caller may be unable to read.
            row |= {"strategy": None, "rewrite": None}
        return row

    def _bytes_of(self, blob: Blob) -> str | None:
        if not (self._selection.media and blob.stored):
            return None
        if blob.size > limits.BUNDLED_FILE_BYTES:
            self._selection.warn(TOO_LARGE)
            return None
        try:
            with open_blob(blob) as file:
                return base64.b64encode(file.read()).decode()
        except NotFound:
            self._selection.warn(f"The file {blob.sha256} is missing, so it is a placeholder.")
            return None


def earlier_sources(pks: list[int]) -> defaultdict[int, list[str]]:
    """The sources that memories had before they were edited."""
    found = defaultdict(list)
    moved = Revision.objects.filter(memory_id__in=pks, fields__has_key="source")
    for pk, fields in moved.order_by("pk").values_list("memory", "fields"):
        found[pk].append(fields["source"])
    return found
