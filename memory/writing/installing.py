"""Storing what came from the marketplace: a publisher gives words, and the rest is set here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memory.conflicts.finding import related_by_wording
from memory.conflicts.raising import raise_conflicts
from memory.index.analysis import Wording
from memory.index.traits import set_traits
from memory.models import Evidence, Memory
from memory.writing import bulk
from memory.writing.drafts import Draft, values_for_new
from memory.writing.identity import fingerprint
from memory.writing.session import Write


class Given(NamedTuple):
    type: str
    text: str
    title: str | None
    tags: list[str]

    @property
    def wording(self) -> Wording:
        return Wording(self.text, self.title, None, None)


def store_installed(
    write: Write, collection_id: int, origin: str, given: Mapping[str, Given]
) -> dict[str, Memory]:
    """By each one's key in its listing. None supersedes anything, or folds into the owner's own."""
    if not given:
        return {}
    write.reserve(len(given))
    made = {key: _new(write, collection_id, origin, key, each) for key, each in given.items()}
    bulk.insert_all(write, list(made.values()))
    _doubt(write, collection_id, list(made.values()))
    return made


def _new(write: Write, collection_id: int, origin: str, key: str, given: Given) -> Memory:
    memory = write.new_memory(
        collection_id,
        origin=origin,
        evidence=Evidence.INFERRED.value,
        external_id=key,
        **values_for_new(Draft(given._asdict()), write.now),
    )
    memory.fingerprint = fingerprint(memory, unique=True)
    set_traits(memory)
    return memory


def _doubt(write: Write, collection_id: int, made: Sequence[Memory]) -> None:
    """Only against the owner's facts: a listing's quarrels with itself are in its score."""
    if Memory.objects.filter(collection=collection_id, origin=None).exists():
        for memory in made:
            own = [each for each in related_by_wording(memory) if each.other.origin is None]
            raise_conflicts(memory, own, write.now)
