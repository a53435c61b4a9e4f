"""What the speed benchmark stores and asks: the same for every system and every run."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, islice

from benchmarks.datasets import Corpus, Item, Suite
from benchmarks.errors import BenchmarkError

SEED = 0
WARM_UP = 10
TIMED_IN_ROUND = 10
WORDS_IN_FACT = range(4, 21)
TURNS_IN_THREAD = (12, 32)
SENTENCES_IN_TURN = (1, 4)
WORDS_IN_SENTENCE = range(2, 41)
_REPEATS_IN_A_ROW = 1_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_UNDATED = datetime(2024, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Round:
    """One store's turn. The first `unrecorded` calls of each list only warm the caches."""

    queries: list[str]
    messages: list[Item]
    facts: list[Item]
    unrecorded: int


@dataclass(frozen=True)
class Stage:
    """One size: what its store holds, and what is timed in it."""

    memories: list[Item]
    rounds: list[Round]

    @property
    def size(self) -> int:
        return len(self.memories)


@dataclass(frozen=True)
class Material:
    """What one real conversation lends to the invented ones."""

    sentences: list[str]
    authors: list[str]
    times: list[datetime]
    turns: int


def plan_stages(suites: list[Suite], sizes: list[int], samples: int) -> list[Stage]:
    corpora = [corpus for suite in suites if suite.is_conversation for corpus in suite.corpora]
    sizes = sorted(set(sizes))
    timed = [min(TIMED_IN_ROUND, left) for left in range(samples, 0, -TIMED_IN_ROUND)]
    # Calls in a round, and how many of them go unrecorded.
    shapes = [(WARM_UP, WARM_UP), *((1 + calls, 1) for calls in timed)]
    each = sum(calls for calls, _ in shapes)
    query_hands = deal_queries(corpora, hands=len(sizes), each=each)
    fact_hands = deal_facts(corpora, hands=len(sizes), each=each)
    messages = invent_memories(corpora)
    stored = list(islice(messages, sizes[-1]))

    def rounds(queries: Iterator[str], facts: Iterator[Item]) -> Iterator[Round]:
        for calls, unrecorded in shapes:
            yield Round(
                queries=list(islice(queries, calls)),
                messages=list(islice(messages, calls)),
                facts=list(islice(facts, calls)),
                unrecorded=unrecorded,
            )

    return [
        Stage(stored[:size], list(rounds(iter(queries), iter(facts))))
        for size, queries, facts in zip(sizes, query_hands, fact_hands, strict=True)
    ]


def deal_queries(corpora: list[Corpus], *, hands: int, each: int) -> list[list[str]]:
    questions = {question.text for corpus in corpora for question in corpus.questions}
    return _deal(questions, "questions about conversations", hands, each)


def deal_facts(corpora: list[Corpus], *, hands: int, each: int) -> list[list[Item]]:
    """Short statements from the conversations, with no author and no thread."""
    sentences = (sentence for corpus in corpora for sentence in material_of(corpus).sentences)
    short = {text for text in sentences if text[-1] == "." and len(text.split()) in WORDS_IN_FACT}
    dealt = _deal(short, "short statements", hands, each)
    return [[{"type": "semantic", "text": text} for text in hand] for hand in dealt]


def _deal(texts: set[str], what: str, hands: int, each: int) -> list[list[str]]:
    """No text comes twice, so that no cache helps; each hand has the same mix of lengths."""
    if len(texts) < hands * each:
        raise BenchmarkError(
            f"The run needs {hands * each} {what} and the folder has {len(texts)}. "
            "Give fewer --sizes or --samples."
        )
    chance = random.Random(SEED)
    by_length = sorted(chance.sample(sorted(texts), hands * each), key=len)
    return [chance.sample(by_length[hand::hands], each) for hand in range(hands)]


def invent_memories(corpora: list[Corpus], seed: int = SEED) -> Iterator[Item]:
    """Endless distinct turns. A thread recombines one conversation's sentences, people and days."""
    materials = [material for corpus in corpora if (material := material_of(corpus)).sentences]
    if not materials:
        raise BenchmarkError("The folder has no conversations to make memories from.")
    chance, used = random.Random(seed), set[str]()
    for thread in count():
        [material] = chance.choices(materials, [material.turns for material in materials])
        first, last = material.times[0], material.times[-1]
        start = (first + (last - first) * chance.random()).replace(microsecond=0)
        for turn in range(chance.randint(*TURNS_IN_THREAD)):
            yield {
                "external_id": f"thread-{thread}/{turn}",
                "type": "episodic",
                "text": _new_text(material.sentences, used, chance),
                "author": material.authors[turn % len(material.authors)],
                "thread": f"thread-{thread}",
                "at": (start + timedelta(minutes=turn)).isoformat(),
            }


def _new_text(sentences: list[str], used: set[str], chance: random.Random) -> str:
    for _ in range(_REPEATS_IN_A_ROW):
        text = " ".join(chance.choices(sentences, k=chance.randint(*SENTENCES_IN_TURN)))
        if text not in used:
            used.add(text)
            return text
    raise BenchmarkError("The folder has too few sentences for that many distinct memories.")


def material_of(corpus: Corpus) -> Material:
    pieces = (piece.strip() for item in corpus.items for piece in _SENTENCE_END.split(item["text"]))
    times = sorted(datetime.fromisoformat(item["at"]) for item in corpus.items if "at" in item)
    return Material(
        sentences=[piece for piece in pieces if _is_prose(piece)],
        authors=sorted({item["author"] for item in corpus.items}),
        times=times or [_UNDATED],
        turns=len(corpus.items),
    )


def _is_prose(piece: str) -> bool:
    """Leaves out the code and list markup in an assistant's replies."""
    return len(piece.split()) in WORDS_IN_SENTENCE and piece[0].isupper() and piece[-1] in ".!?"
