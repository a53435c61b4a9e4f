"""Carrying out proposals. Nothing is edited: a memory that is out of date is archived and replaced,
so that undoing needs no copy of any text."""

from collections.abc import Iterable
from typing import Any

from core.ids import new_id
from memory.consolidation.proposals import Kind, Proposal, basis_of, live, stated
from memory.events import announce_rows
from memory.index.claims import DERIVED_AS
from memory.models import Derivation, Evidence, Hidden, Job, Memory, Product
from memory.text.entities import find_entities
from memory.text.words import count_words
from memory.writing import store
from memory.writing.identity import fingerprint
from memory.writing.session import Write

STATEMENTS = (Kind.FACT, Kind.NOTE, Kind.MERGE)
"""These are indexed like any memory. The rest is structure, which has no passages."""
ARCHIVED = "archived"


def is_unchanged(proposal: Proposal) -> bool:
    """Call it under the collection's lock."""
    before = {memory.pk: memory.revised_at for memory in proposal.inputs}
    now = stated(proposal.inputs[0].collection_id).filter(pk__in=before)
    return dict(now.values_list("pk", "revised_at")) == before


def carry_out(write: Write, proposal: Proposal, run: Job) -> Memory | None:
    """Gives the memory that was made or archived."""
    first, made = proposal.inputs[0], None
    if proposal.text:
        made = _make(write, proposal)
    elif proposal.kind == Kind.ARCHIVE:
        [first] = store.load_by_ids([first.pk])
        write.revise(first, ARCHIVED, hidden=Hidden.ARCHIVED.value)
    Product.objects.create(
        collection_id=first.collection_id,
        kind=proposal.kind,
        subject=proposal.subject,
        inputs=[memory.pk for memory in proposal.inputs],
        basis=proposal.basis,
        memory_id=made.pk if made else None,
        run=run,
        asks_left=proposal.asks_left,
    )
    return first if proposal.kind == Kind.ARCHIVE else made


def retire(write: Write, product: Product, run: Job) -> None:
    if Product.objects.filter(pk=product.pk, retired=False).update(retired=True, retired_by=run):
        for memory in store.load_by_ids([product.memory_id] if product.memory_id else []):
            if not memory.hidden:
                write.revise(memory, ARCHIVED, hidden=Hidden.ARCHIVED.value)


def outdated(collection_id: int, pks: Iterable[int]) -> list[Product]:
    """What was made from any of these memories, and from other words than they now hold."""
    products = Product.objects.filter(collection=collection_id, inputs__overlap=list(pks))
    # An episode holds its messages even when it has no memory.
    standing = live(products) | products.filter(kind=Kind.EPISODE, retired=False)
    found = list(standing.select_related("memory").order_by("pk"))
    now = stated(collection_id).in_bulk({pk for product in found for pk in product.inputs})
    return [
        product
        for product in found
        if product.basis != basis_of(now[pk] for pk in product.inputs if pk in now)
    ]


def is_adopted(product: Product) -> bool:
    """A fact that the owner pinned, edited or corrected is theirs to keep or drop."""
    memory = product.memory if product.kind in STATEMENTS else None
    if memory is None:
        return False
    return memory.pinned or memory.revisions.filter(reason__in=["updated", "corrected"]).exists()


def _make(write: Write, proposal: Proposal) -> Memory:
    first, uid = proposal.inputs[0], new_id()
    is_statement = proposal.kind in STATEMENTS
    fields: dict[str, Any] = {
        "kind": proposal.kind.value,
        "valid_from": proposal.fields["at"],
        "evidence": (Evidence.INFERRED if is_statement else Evidence.SYSTEM).value,
        "pinned": any(each.memory and each.memory.pinned for each in proposal.replaces),
    }
    memory = Memory(
        id=write.next_id(),
        uid=uid,
        lineage=uid,
        space_id=first.space_id,
        collection_id=first.collection_id,
        text=proposal.text,
        derived=True,
        metadata={DERIVED_AS: proposal.kind.value},
        recorded_at=write.now,
        revised_at=write.now,
        **fields | proposal.fields,
    )
    memory.fingerprint = fingerprint(memory, unique=True)
    if is_statement:
        memory.entities = find_entities(memory.text)
        write.create(memory)
    else:
        memory.words, memory.passages = count_words(memory.text), 0
        store.insert(memory)
        announce_rows("memory.created", [memory])
    links = [Derivation(memory_id=memory.pk, origin_id=origin.pk) for origin in proposal.inputs]
    Derivation.objects.bulk_create(links)
    return memory
