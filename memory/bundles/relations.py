"""Storing what refers to a bundle's memories. Any batch can be stored again to no effect."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

from django.db.models import Q

from core import llm
from memory.bundles.items import (
    CollectionItem,
    ConflictItem,
    DecisionItem,
    OutcomeItem,
    PieceItem,
    SourceItem,
)
from memory.bundles.memories import locked, stored
from memory.bundles.paths import FileNames, unnumbered
from memory.bundles.plan import Kind, Plan
from memory.chores import request_chore
from memory.decisions.matching import Words, name_terms
from memory.decisions.vectors import embed_decisions
from memory.embedding.base import ModelUnavailable
from memory.ingest.identity import source_key
from memory.jobs.turn import Turn
from memory.models import (
    Cause,
    Chore,
    Collection,
    Conflict,
    Decision,
    Memory,
    Outcome,
    Piece,
    Premise,
    Source,
    Status,
)

_DECISION_LINKS = {"ref", "collection", "replaces", "premises", *Cause.Kind.values}


@contextmanager
def store_collections(turn: Turn, plan: Plan, batch: list[CollectionItem]) -> Iterator[None]:
    with locked(plan, [plan.target(item.name) for item in batch]) as pks:
        for item in batch if not plan.collection or plan.count("collections") == 1 else ():
            undescribed = Collection.objects.filter(pk=pks[plan.target(item.name)], description="")
            undescribed.update(description=item.description)
        yield


@contextmanager
def store_conflicts(turn: Turn, plan: Plan, batch: list[ConflictItem]) -> Iterator[None]:
    refs = [ref for item in batch for ref in (item.earlier, item.later)]
    with locked(plan, plan.collections("memories", refs)):
        rows = stored(plan, refs)
        for item in batch:
            earlier, later = rows.get(item.earlier), rows.get(item.later)
            if earlier and later and earlier != later:
                _store_conflict(plan, item, earlier, later)
        yield


@contextmanager
def store_decisions(turn: Turn, plan: Plan, batch: list[DecisionItem]) -> Iterator[None]:
    fates = {item.ref: plan.fate("decisions", item.ref) for item in batch}
    known = _decisions(plan, list(fates))
    new = [item for item in batch if fates[item.ref].kind == Kind.NEW and item.ref not in known]
    decisions = [Decision(**item.model_dump(exclude=_DECISION_LINKS)) for item in new]
    # Those left without vectors get them when they are first recalled.
    with suppress(ModelUnavailable):
        for decision, vectors in zip(decisions, embed_decisions(decisions), strict=True):
            vars(decision).update(vectors)
    places = plan.collections("memories", [each.memory for item in new for each in item.premises])
    places |= plan.collections("decisions", [ref for i in new for ref in (i.ref, *i.earlier)])
    with locked(plan, places) as pks:
        for item, decision in zip(new, decisions, strict=True):
            decision.uid, decision.space_id = fates[item.ref].uid, plan.space_id
            decision.collection_id = pks[plan.target(item.collection)]
            _store_decision(plan, item, decision)
        turn.job.report["decisions"] = turn.job.report.get("decisions", 0) + len(new)
        yield


@contextmanager
def store_outcomes(turn: Turn, plan: Plan, batch: list[OutcomeItem]) -> Iterator[None]:
    refs = [ref for item in batch for ref in (item.decision, item.instead)]
    with locked(plan, plan.collections("decisions", refs)):
        pks = _decisions(plan, refs)
        for item in (item for item in batch if item.decision in pks):
            same = {"decision_id": pks[item.decision], "recorded_at": item.recorded_at}
            if not Outcome.objects.filter(held=item.held, **same).exists():
                Outcome.objects.create(held=item.held, instead_id=pks.get(item.instead), **same)
        yield


@contextmanager
def store_sources(turn: Turn, plan: Plan, batch: list[SourceItem]) -> Iterator[None]:
    with locked(plan, [plan.target(item.collection) for item in batch]) as pks:
        for item in batch:
            if not _source(plan, item):
                Source.objects.get_or_create(
                    collection_id=pks[plan.target(item.collection)],
                    key=source_key(item.name),
                    defaults=item.model_dump(exclude={"ref", "collection"}),
                )
        yield


@contextmanager
def store_pieces(turn: Turn, plan: Plan, batch: list[PieceItem]) -> Iterator[None]:
    refs = [item.memory for item in batch]
    sources = {ref: plan.find("sources", ref)[0] for ref in {item.source for item in batch}}
    places = {plan.target(each.collection) for each in sources.values()}
    with locked(plan, places | plan.collections("memories", refs)):
        rows = stored(plan, refs)
        for ref, bundled in sources.items():
            if source := _source(plan, bundled):
                _store_pieces(source, bundled, [i for i in batch if i.source == ref], rows)
        yield


def _store_conflict(plan: Plan, item: ConflictItem, earlier: Memory, later: Memory) -> None:
    values = item.model_dump(exclude={"earlier", "later"})
    pair = Q(earlier=earlier, later=later)
    if known := Conflict.objects.filter(pair | Q(earlier=later, later=earlier)).first():
        if item.settled_at and item.settled_at > (known.settled_at or known.raised_at):
            Conflict.objects.filter(pair).update(**values)
        return
    sides = {item.earlier: earlier, item.later: later}
    if all(plan.fate("memories", ref).kind != Kind.NEW for ref in sides) and any(
        row.revised_at > plan.find("memories", ref)[0].revised_at for ref, row in sides.items()
    ):
        # Both were here, and one has changed since: that is what ended their conflict.
        return
    Conflict.objects.create(space_id=plan.space_id, earlier=earlier, later=later, **values)
    if item.kept is None:
        Memory.objects.filter(pk__in=[earlier.pk, later.pk]).update(contested=True)


def _decisions(plan: Plan, refs: list[Any]) -> dict[int | None, int]:
    uids = {ref: plan.fate("decisions", ref).uid for ref in refs if ref}
    pks = dict(Decision.objects.filter(uid__in=uids.values()).values_list("uid", "pk"))
    return {ref: pks[uid] for ref, uid in uids.items() if uid in pks}


def _store_decision(plan: Plan, item: DecisionItem, decision: Decision) -> None:
    earlier = _decisions(plan, item.earlier)
    rows = stored(plan, [each.memory for each in item.premises])
    scenario, choice = Words(item.scenario), Words(item.choice)
    names = name_terms([*scenario.entities, *choice.entities])
    decision.terms = sorted(scenario.terms | choice.terms | names)
    decision.replaces_id = earlier.get(item.replaces)
    if decision.rewrite == Decision.Rewrite.PENDING and llm.is_configured():
        request_chore(plan.space_id, Chore.Kind.REWRITE)
    elif decision.rewrite == Decision.Rewrite.PENDING:
        decision.rewrite = None
    decision.save()
    premises = []
    for each in item.premises:
        row = rows.get(each.memory)
        terms = [*name_terms(_entities_then(row, each.relied_at))] if row else []
        premises.append(
            Premise(decision=decision, memory=row, relied_at=each.relied_at, terms=terms)
        )
    # Two premises are one if their memories turned out to be copies.
    Premise.objects.bulk_create(premises, ignore_conflicts=True)
    causes = [
        Cause(decision=decision, earlier_id=earlier[ref], kind=kind)
        for kind in Cause.Kind.values
        for ref in getattr(item, kind)
        if ref in earlier
    ]
    Cause.objects.bulk_create(causes, ignore_conflicts=True)


def _entities_then(memory: Memory, moment: datetime) -> list[str]:
    edits = memory.revisions.filter(known_until__gt=moment, fields__has_key="entities")
    return edit.fields["entities"] if (edit := edits.order_by("pk").first()) else memory.entities


def _source(plan: Plan, item: SourceItem) -> Source | None:
    """The very one, perhaps under its path; or else the one with its name."""
    sources = Source.objects.filter(
        collection__space=plan.space_id, collection__name=plan.target(item.collection)
    )
    for each in sources.filter(created_at=item.created_at):
        if unnumbered(FileNames([each.name]).of(each.name)) == unnumbered(item.name):
            return each
    return sources.filter(key=source_key(item.name)).first()


def _store_pieces(
    source: Source, bundled: SourceItem, batch: list[PieceItem], rows: dict[int | None, Memory]
) -> None:
    held = source.pieces.filter(identity__in=[item.identity for item in batch])
    known = {piece.identity: piece for piece in held.select_related("memory")}
    is_later = bool(bundled.loaded_at and source.loaded_at and bundled.loaded_at > source.loaded_at)
    changed = []
    for item in batch:
        row, old = rows.get(item.memory), known.get(item.identity)
        if old is None or (row and _replaces(row, item, old, is_later)):
            values = item.model_dump(exclude={"source", "memory"})
            changed.append(Piece(source=source, memory=row, **values))
    Piece.objects.bulk_create(
        changed,
        update_conflicts=True,
        unique_fields=["source", "identity"],
        update_fields=["memory", "digest", "part", "scope"],
    )
    if changed and source.digest != bundled.digest:
        # It now matches neither version of its file, so the next ingest reads that afresh.
        Source.objects.filter(pk=source.pk).update(digest="")


def _replaces(row: Memory, item: PieceItem, old: Piece, is_later: bool) -> bool:
    if old.memory == row:
        return is_later and old.digest != item.digest
    return row.status == Status.CURRENT and not (old.memory and old.memory.status == Status.CURRENT)
