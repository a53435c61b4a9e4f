"""Ordering a conversation's turns for a question that asks for all of a kind.

Recall looks for the one best place, and fills its list with the turns around it. A set is spread
over occasions, so this favours the turn that brought the subject up on each, and turns that
resemble the best of the other occasions.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from memory.answers.finding import Found, is_message, parts
from memory.index.whole import tag_in, unit, whole_vectors
from memory.models import Memory
from memory.ranking.score import standardise
from memory.shapes import Hit
from memory.text.terms import weigh_terms
from memory.text.words import read_words

# Added to recall's score. Fitted on LoCoMo's multi-hop questions, and rounded; docs/answers.md
# has the figures with each conversation held out.
WEIGHTS = {
    "window": -0.4,
    "novelty": 0.6,
    "first_of_several": -0.3,
    "like_others": 0.45,
    "words_of_others": 0.3,
    "follows_up": -0.4,
    "tells_deed": 0.4,
    "tells_time": 0.3,
}
_STRONG_HITS = 30
_SOFTNESS = 1.5
_DEED = re.compile(
    r"\b(?:I|we)(?:['’]ve| have)?(?: \w+)? "
    r"(?:\w+ed|went|took|got|made|had|saw|did|bought|won|met|read|wrote|been)\b",
    re.IGNORECASE,
)


def set_scores(found: Found) -> np.ndarray:
    """A score for each hit. Facts and documents keep recall's."""
    scores = np.array([hit["score"] for hit in found.hits])
    is_turn = np.array([is_message(hit) for hit in found.hits], bool)
    if is_turn.sum() < 2:
        return scores
    gains = sum(WEIGHTS[name] * each for name, each in terms(found).items())
    return np.asarray(scores + is_turn * (gains - np.mean(gains, where=is_turn)))


def terms(found: Found) -> dict[str, np.ndarray]:
    hits = found.hits
    fields = ("uid", "pk", "space_id", "position", "tells_time", "thread")
    listed = Memory.objects.filter(uid__in=[hit["id"] for hit in hits])
    rows = {row.uid: row for row in listed.values_list(*fields, named=True)}
    # One that was erased a moment ago has no row.
    stored = [rows.get(hit["id"]) for hit in hits]
    positions = np.array([row.position if row else 0 for row in stored])
    threads = np.array([hit["thread"] or hit["id"] for hit in hits])
    together = threads[:, None] == threads
    scores = np.array([hit["score"] for hit in hits])
    votes = ~together * np.exp((scores - scores.max()) / _SOFTNESS)
    votes /= votes.sum(axis=1, keepdims=True) + 1e-9
    tag = next((tag_in(row.space_id) for row in stored if row), 0)
    vectors = _vectors([row.pk if row else 0 for row in stored], tag)
    words = _word_weights(hits)
    earlier = together & (positions < positions[:, None])

    def part(name: str) -> np.ndarray:
        return np.array([parts(hit).get(name, 0) for hit in hits])

    return {
        "window": part("window"),
        "novelty": part("novelty"),
        "first_of_several": part("first_author") * (len(found.subjects) > 1),
        "like_others": standardise((vectors @ vectors.T * votes).sum(axis=1)),
        "words_of_others": standardise((words @ words.T * votes).sum(axis=1)),
        "follows_up": np.log1p(earlier[:, :_STRONG_HITS].sum(axis=1)),
        "tells_deed": np.array([bool(_DEED.search(hit["match"])) for hit in hits], float),
        "tells_time": np.array([bool(row and row.tells_time) for row in stored], float),
    }


def _vectors(pks: list[int], tag: int) -> np.ndarray:
    """Less what they all have in common."""
    whole = whole_vectors(pks, tag)
    vectors = np.zeros((len(pks), whole.vectors.shape[1]))
    if len(whole.ids):
        held = np.isin(pks, whole.ids)
        centred = unit(whole.vectors - whole.vectors.mean(axis=0))
        vectors[held] = centred[whole.ids.searchsorted(np.array(pks)[held])]
    return vectors


def _word_weights(hits: Sequence[Hit]) -> np.ndarray:
    """A row a hit, with its stems weighted by how few of the hits have them."""
    held = [weigh_terms(read_words(hit["match"])).keys() for hit in hits]
    counts = Counter(term for each in held for term in each)
    columns = {term: column for column, term in enumerate(counts)}
    table = np.zeros((len(hits), len(columns)))
    for row, each in enumerate(held):
        table[row, [columns[term] for term in each]] = 1
    return unit(table * np.log(len(hits) / np.array(list(counts.values()))))
