"""Packing the best sentences of a recall into a budget of characters."""

from itertools import pairwise

from memory.reading.scope import Scope
from memory.recall.structures import recall_with_structures
from memory.rendering import attribution, one_line
from memory.shapes import Context, Hit
from memory.text.sentences import split_sentences
from memory.text.terms import Keyword, keywords, matching_spans
from memory.text.words import read_words

_HITS = 50
_CHAINED_HITS = 6
# Hits far less relevant than the best would only fill the budget with noise.
_SHARE_OF_BEST_RELEVANCE = 0.4
# No one memory takes more than this share of the budget, unless it is alone.
_SHARE_OF_BUDGET = 0.5
_SHORTEST_USEFUL = 24
_TITLE_CHARS = 80
# A long memory also gives the sentences outside its best passage that have this many keywords.
_KEYWORDS_ELSEWHERE = 2
_SEARCHED_CHARS = 30_000
_GAP = " … "


def build_context(
    scope: Scope,
    query: str,
    *,
    chars: int,
    min_relevance: float | None,
    hops: int = 0,
    used_in: int | None = None,
) -> Context:
    found = recall_with_structures(
        scope, query, k=_HITS, min_relevance=min_relevance, hops=hops, used_in=used_in
    )
    hits = found["hits"]
    if hits and min_relevance is None:
        least = _SHARE_OF_BEST_RELEVANCE * max(hit["relevance"] for hit in hits)
        # The next link of a chain may share nothing with the question.
        kept = _CHAINED_HITS if hops else 1
        hits = [hit for place, hit in enumerate(hits) if hit["relevance"] >= least or place < kept]
    wanted = list(keywords(read_words(query).words))
    lines: list[str] = []
    ids = []
    left = chars
    for hit in hits:
        opening = f"[{attribution(hit)}{', disputed' * bool(hit['conflicts'])}] "
        opening += f"{one_line(hit['title'])[:_TITLE_CHARS]}: " if hit["title"] else ""
        room = left - len(opening)
        if len(hits) > 1:
            room = min(room, max(int(chars * _SHARE_OF_BUDGET), 4 * _SHORTEST_USEFUL))
        if excerpt := _excerpt(hit, wanted, room, may_cut=not lines):
            lines.append(opening + excerpt)
            ids.append(hit["id"])
            left -= len(lines[-1]) + 1
    return Context(context="\n".join(lines), ids=ids, warnings=found["warnings"])


def _excerpt(hit: Hit, wanted: list[Keyword], room: int, *, may_cut: bool) -> str:
    """The hit's passage, or as many of its best sentences as fit, in their own order."""
    passage = hit["match"] if room < _SHORTEST_USEFUL else _with_other_answers(hit, wanted)
    if len(whole := one_line(passage)) <= room:
        return whole
    if room < _SHORTEST_USEFUL:
        return ""
    sentences = [one_line(passage[start:stop]) for start, stop in split_sentences(passage)]
    best_first = sorted(
        range(len(sentences)), key=lambda i: -len(matching_spans(sentences[i], wanted))
    )
    if len(best := sentences[best_first[0]]) > room:
        return best[: room - 1] + "…" if may_cut else ""
    chosen: list[int] = []
    for index in best_first:
        if len(_join(sentences, sorted([*chosen, index]))) <= room:
            chosen.append(index)
    return _join(sentences, sorted(chosen))


def _with_other_answers(hit: Hit, wanted: list[Keyword]) -> str:
    text, passage = hit["text"], hit["match"]
    if text == passage or len(text) > _SEARCHED_CHARS:
        return passage
    others = [
        sentence
        for start, stop in split_sentences(text)
        if (sentence := text[start:stop]) not in passage
        and len(matching_spans(sentence, wanted)) >= _KEYWORDS_ELSEWHERE
    ]
    return _GAP.join([passage, *others[:_KEYWORDS_ELSEWHERE]])


def _join(sentences: list[str], chosen: list[int]) -> str:
    text = sentences[chosen[0]]
    for before, index in pairwise(chosen):
        text += (" " if index == before + 1 else _GAP) + sentences[index]
    return text
