"""Keeps the index in step with one write."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Future

from memory import runtime
from memory.embedding.base import ModelUnavailable
from memory.index.analysis import AnalysedPassage, Vectors, Wording, analyse, embed_passages
from memory.index.claims import index_claim
from memory.index.rows import delete_rows, insert_terms, insert_vectors, known_terms
from memory.models import Memory

_MOST_NEW_TERMS = 1000
_PASSAGES_BESIDE_A_WRITE = 2


def wording_of(memory: Memory) -> Wording:
    return Wording(memory.text, memory.title, memory.author, memory.key)


class Indexer:
    """Call `prepare` before the transaction, `stage` each memory as it is saved, and `flush`
    before the transaction ends."""

    def __init__(self, space_id: int, embedded: Mapping[str, Vectors] | None = None) -> None:
        """`embedded` has vectors made earlier, by the text that was indexed."""
        self._embedded = embedded or {}
        self.space_id = space_id
        self.problem: ModelUnavailable | None = None
        self._analysed: dict[Wording, list[AnalysedPassage]] = {}
        self._staged: dict[int, Memory] = {}
        self._stale: dict[int, int] = {}
        self._embedding: list[Future[None]] = []
        self._known: set[int] | None = None

    def prepare(self, wordings: Iterable[Wording]) -> None:
        new = {wording: analyse(wording) for wording in wordings if wording not in self._analysed}
        self._analysed |= new
        passages = [passage for each in new.values() for passage in each]
        for passage in passages:
            passage.vectors = self._embedded.get(passage.indexed)
        passages = [passage for passage in passages if not passage.vectors]
        if passages and not self.problem and (embedder := runtime.embedder()):
            self._embedding.append(runtime.in_background(embed_passages, embedder, passages))
            # A lock may wait a few milliseconds for a local model, and no longer.
            if embedder.is_remote or len(passages) > _PASSAGES_BESIDE_A_WRITE:
                self.wait_for_vectors()

    def wait_for_vectors(self) -> None:
        while self._embedding:
            try:
                self._embedding.pop().result()
            except ModelUnavailable as problem:
                self.problem = problem
            runtime.note_embedder(self.problem)

    def count_new_terms(self, memory: Memory) -> int:
        """How many of a memory's terms the space, and this write so far, did not have."""
        terms = {term for passage in self._passages(memory) for term in passage.weights}
        if self._known is None:
            passages = (passage for each in self._analysed.values() for passage in each)
            self._known = known_terms(self.space_id, {t for p in passages for t in p.weights})
        new = terms - self._known
        self._known |= new
        return min(len(new), _MOST_NEW_TERMS)

    def stage(self, memory: Memory, *, indexed_in: int | None = None) -> None:
        """`indexed_in` is the collection under which the memory already has index rows."""
        if indexed_in is not None and memory.pk not in self._staged:
            self._stale[memory.pk] = indexed_in
        self._staged[memory.pk] = memory
        # At once, since the next item of a batch may replace this one.
        index_claim(memory, replacing=indexed_in is not None)

    @property
    def has_staged(self) -> bool:
        return bool(self._staged)

    def vectors_of(self, memory: Memory) -> Vectors | None:
        """Those of its first passage, once they have been waited for."""
        return self._passages(memory)[0].vectors

    @property
    def vectors(self) -> dict[str, Vectors]:
        passages = (passage for each in self._analysed.values() for passage in each)
        return {passage.indexed: passage.vectors for passage in passages if passage.vectors}

    def flush(self, *, tally: bool = True) -> list[AnalysedPassage]:
        """Write the staged memories' rows, and return their passages.

        Without `tally` it touches no row that other writes share, and so needs no lock.
        """
        entries = [(memory, self._passages(memory)) for memory in self._staged.values()]
        delete_rows(self._stale)
        insert_terms(self.space_id, entries, tally=tally)
        self.wait_for_vectors()
        insert_vectors(self.space_id, entries)
        self._staged, self._stale = {}, {}
        return [passage for _, passages in entries for passage in passages]

    def _passages(self, memory: Memory) -> list[AnalysedPassage]:
        wording = wording_of(memory)
        self.prepare([wording])
        return self._analysed[wording]
