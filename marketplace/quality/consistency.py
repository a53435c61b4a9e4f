"""The share of a listing's memories that are in no conflict with another, and repeat none.

It says whether a listing agrees with itself, and nothing about whether it is true.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory.change import Claim, compare, read_claim
from memory.graph.repeats import LEAST_COSINE, gist_of, repeats
from memory.ranking.calibration import Band

# These keep the work linear, however many memories share a subject.
_COMPARED_A_KEY = 12
_COMPARED_BY_MEANING = 6


class Meanings(NamedTuple):
    vectors: NDArray[np.float32]
    """A row of length 1 for each text."""
    band: Band


class Flaw(NamedTuple):
    earlier: int
    later: int
    is_conflict: bool
    why: str


@dataclass(frozen=True, slots=True)
class Consistency:
    total: int
    flaws: list[Flaw]

    @property
    def conflicting(self) -> set[int]:
        conflicts = [flaw for flaw in self.flaws if flaw.is_conflict]
        return {place for flaw in conflicts for place in (flaw.earlier, flaw.later)}

    @property
    def repeating(self) -> set[int]:
        """Both of a pair count, and a memory that is also in conflict counts there."""
        involved = {place for flaw in self.flaws for place in (flaw.earlier, flaw.later)}
        return involved - self.conflicting

    @property
    def score(self) -> float:
        return 1 - (len(self.conflicting) + len(self.repeating)) / self.total


def measure(texts: Sequence[str], meanings: Meanings | None) -> Consistency:
    """The texts are in the order they became true. Without meanings, only wording is compared."""
    claims = [read_claim(text) for text in texts]
    gist = cache(gist_of)
    flaws = []
    for earlier, later in sorted({*_by_wording(texts, claims), *_by_meaning(meanings)}):
        likeness, is_close = None, True
        if meanings:
            cosine = meanings.vectors[earlier] @ meanings.vectors[later]
            likeness, is_close = float(meanings.band.place(cosine)), cosine >= LEAST_COSINE
        old, new = claims[earlier], claims[later]
        if is_close and repeats(gist(texts[earlier]), gist(texts[later])):
            flaws.append(Flaw(earlier, later, False, "it says the same in nearly the same words"))
        elif old and new and (finding := compare(old, new, likeness=likeness)):
            flaws.append(Flaw(earlier, later, True, finding.why))
    return Consistency(len(texts), flaws)


def _by_wording(texts: Sequence[str], claims: Sequence[Claim | None]) -> Iterator[tuple[int, int]]:
    holders: dict[str, list[int]] = defaultdict(list)
    for later, (text, claim) in enumerate(zip(texts, claims, strict=True)):
        for key in {text.casefold(), *(claim.keys if claim else ())}:
            yield from ((earlier, later) for earlier in holders[key][-_COMPARED_A_KEY:])
            holders[key].append(later)


def _by_meaning(meanings: Meanings | None) -> Iterator[tuple[int, int]]:
    if meanings is None:
        return
    for later in range(1, len(meanings.vectors)):
        cosines = meanings.vectors[:later] @ meanings.vectors[later]
        yield from ((int(each), later) for each in np.argsort(cosines)[-_COMPARED_BY_MEANING:])
