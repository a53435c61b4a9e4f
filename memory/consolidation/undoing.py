"""Taking a run back, and keeping the journal in step with erasure."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from core.errors import NotFound
from memory.chores import finish_chore
from memory.consolidation.proposals import Kind, live
from memory.consolidation.run import locked
from memory.consolidation.writing import ARCHIVED, is_adopted
from memory.events import announce_rows
from memory.index.indexer import Indexer
from memory.jobs.turn import Turn
from memory.models import Chore, Hidden, Job, Memory, Product
from memory.organising import organise_space
from memory.pending import Stage, add_pending
from memory.sql import array, fetch
from memory.writing import store
from memory.writing.deleting import purge
from memory.writing.session import Write

_AT_ONCE = 200
# What was made from an erased memory has gone before it. Its other inputs are queued, so that the
# next run makes what remains.
_FORGET = f"""
WITH declined AS (
    UPDATE memory_product SET memory_id = NULL, asks_left = 0
    WHERE memory_id = ANY(%(ids)s::int8[]) AND NOT inputs && %(ids)s::int8[]
), gone AS (DELETE FROM memory_product WHERE inputs && %(ids)s::int8[] RETURNING inputs, retired)
INSERT INTO memory_pending (memory_id, collection_id, stage)
SELECT id, collection_id, {Stage.CONSOLIDATE.value} FROM memory_memory
WHERE id = ANY(ARRAY(SELECT unnest(inputs) FROM gone WHERE NOT retired))
"""


def forget_products(memory_pks: Sequence[int]) -> None:
    fetch(_FORGET, {"ids": array(memory_pks)})


def undo_run(turn: Turn) -> None:
    """The journal keeps what was undone, without its memory, and so it is not made again."""
    job = turn.job
    run = Job.objects.filter(uid=job.options["undo"], space=job.space_id).first()
    if run is None:
        raise NotFound("That run is over a week old, and can no longer be undone.")
    job.report = {"undid": run.uid, "removed": 0, "restored": 0, "kept": 0} | job.report
    for stage, products, undo in [
        ("removing", run.products, _take_back),
        ("restoring", run.retirements, _bring_back),
    ]:
        while first := products.order_by("pk").first():
            turn.advance(stage, 0)
            with locked(first.collection_id, Indexer(job.space_id)) as write:
                batch = products.filter(collection=first.collection_id).order_by("pk")
                undo(write, list(batch[:_AT_ONCE]), job.report)
                job.removed = job.report["removed"]
                turn.save()
            turn.give_way()
    Job.objects.filter(pk=run.pk).update(report=run.report | {"undone": True})
    finish_chore(job.space_id, Chore.Kind.ORGANISE, organise_space, tick=turn.check)


def purge_retired() -> None:
    """What a run retired is kept only for as long as the run can be undone."""
    expired = Product.objects.filter(retired=True, retired_by=None)
    if (memories := Memory.objects.filter(product__in=expired, hidden=Hidden.ARCHIVED)).exists():
        purge(memories)
    expired.exclude(kind=Kind.FACT).delete()


def _take_back(write: Write, products: list[Product], report: dict[str, Any]) -> None:
    adopted = [product.pk for product in products if is_adopted(product)]
    rows = Product.objects.filter(pk__in=[product.pk for product in products])
    report["kept"] += len(adopted)
    report["removed"] += purge(Memory.objects.filter(product__in=rows.exclude(pk__in=adopted)))
    for product in products:
        if product.kind == Kind.ARCHIVE:
            report["restored"] += _unarchive(write, product.inputs[0])
    rows.update(run=None, asks_left=0)


def _bring_back(write: Write, products: list[Product], report: dict[str, Any]) -> None:
    for product in products:
        # A later run may have made another in its place.
        product.retired = _rivals(product).exists()
        product.retired_by = None
        product.save(update_fields=["retired", "retired_by"])
        if product.memory_id and not product.retired:
            report["restored"] += _unarchive(write, product.memory_id)


def _rivals(product: Product) -> QuerySet[Product]:
    same = Q(subject=product.subject)
    if product.kind == Kind.EPISODE:
        same = Q(inputs__overlap=product.inputs)
    return live(Product.objects.filter(same, collection=product.collection_id, kind=product.kind))


def _unarchive(write: Write, pk: int) -> bool:
    """As if it had never been archived, unless it has a later revision, which stays true."""
    for memory in store.load("id = %(id)s AND hidden = %(why)s", id=pk, why=Hidden.ARCHIVED.value):
        last = memory.revisions.order_by("pk").last()
        if not (last and last.reason == ARCHIVED):
            return write.revise(memory, "restored", hidden=None)
        memory.hidden, memory.revised_at = None, last.known_from
        store.save(memory)
        last.delete()
        add_pending([pk])
        announce_rows("memory.updated", [memory])
        return True
    return False
