"""One run's hands: it does, or in a dry run only reports, what the steps propose."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.utils import timezone

from memory import sql
from memory.consolidation import writing
from memory.consolidation.proposals import Kind, Proposal
from memory.index.analysis import Wording
from memory.index.indexer import Indexer
from memory.jobs.turn import Turn
from memory.models import Collection, Memory, Product
from memory.writing import room
from memory.writing.session import Write

CHANGES_LISTED = 200
_ORIGINS_LISTED = 10


class Run:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.job = turn, turn.job
        self.is_dry: bool = self.job.options["dry_run"]
        self.report: dict[str, Any] = self.job.report
        self.state: dict[str, Any] = self.job.state
        self._done = set(self.state.get("done", ()))

    def is_done(self, what: UUID | int) -> bool:
        """False the first time. A dry run has no journal to tell it what it has been over."""
        known = str(what) in self._done
        self._done.add(str(what))
        return known

    def has_retired(self, product: Product) -> bool:
        return str(product.pk) in self._done

    @property
    def has_room(self) -> bool:
        """Whether the cap allows another merge or archiving."""
        used = self.report["archived"] + self.report["made"].get(Kind.MERGE.value, 0)
        return bool(used < self.report["cap"])

    def do(self, proposal: Proposal) -> bool:
        """False if an input has changed meanwhile, which has put it back in the queue."""
        first = proposal.inputs[0]
        is_statement = proposal.text and proposal.kind in writing.STATEMENTS
        if is_statement and not room.may_derive(first.space_id):
            self.turn.warn(room.NOT_DERIVED)
            return True
        indexer = Indexer(first.space_id)
        if is_statement and not self.is_dry:
            indexer.prepare([Wording(proposal.text, None, proposal.fields.get("author"), None)])
            indexer.wait_for_vectors()
        with self._step(first.collection_id, indexer) as write:
            if not writing.is_unchanged(proposal):
                return False
            for product in proposal.replaces:
                self._retire(write, product)
            memory = writing.carry_out(write, proposal, self.job) if write else None
            if proposal.kind == Kind.ARCHIVE:
                self.note("archived", "memory", first, proposal.inputs[1:])
            elif proposal.text:
                kind = proposal.fields.get("kind", proposal.kind.value)
                self.note("made", kind, memory, proposal.inputs)
        return True

    def retire(self, product: Product) -> None:
        with self._step(product.collection_id, Indexer(self.job.space_id)) as write:
            self._retire(write, product)

    def leave(self, what: str, count: int = 1) -> None:
        """Note work that a later run will find."""
        if count:
            self.report["left_over"][what] = self.report["left_over"].get(what, 0) + count

    def note(
        self, action: str, kind: str, memory: Memory | None, origins: Sequence[Memory] = ()
    ) -> None:
        """A report holds ids and no text, so that erasure has nothing to miss in it."""
        if action == "made":
            self.job.added += 1
            self.report["made"][kind] = self.report["made"].get(kind, 0) + 1
        else:
            self.job.updated += 1
            self.report[action] += 1
        if len(self.report["changes"]) >= CHANGES_LISTED:
            self.report["truncated"] = True
            return
        change = {
            "action": action,
            "kind": kind,
            "id": memory and memory.uid,
            "origins": len(origins),
        }
        self.report["changes"].append(change | {"from": [m.uid for m in origins[:_ORIGINS_LISTED]]})

    def save(self) -> None:
        """Call it between steps."""
        if self.is_dry:
            self.state["done"] = sorted(self._done)
        self.turn.save()
        self.turn.check()
        self.turn.give_way()

    def _retire(self, write: Write | None, product: Product) -> None:
        if self.is_done(product.pk):
            return
        if product.memory and not product.memory.hidden:
            self.note("retired", product.kind, product.memory)
        if write:
            writing.retire(write, product, self.job)

    @contextmanager
    def _step(self, collection_id: int, indexer: Indexer) -> Iterator[Write | None]:
        self.turn.check()
        if self.is_dry:
            yield None
            return
        with locked(collection_id, indexer) as write:
            yield write
            write.flush()
            self.turn.save()


@contextmanager
def locked(collection_id: int, indexer: Indexer) -> Iterator[Write]:
    """By id, since locking by name would make a collection anew that was just erased."""
    with sql.writing():
        list(Collection.objects.filter(pk=collection_id).select_for_update(no_key=True))
        yield Write(indexer, {}, timezone.now())
