"""Causes that a text states outright, tied to the memory that its words name.

A doubtful clause makes no edge: a missing cause costs less than a false one.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory.index.layout import ORDINAL_BITS
from memory.models import Edge, Memory
from memory.sql import array, fetch
from memory.text.frequency import zipf
from memory.text.sentences import split_sentences
from memory.text.terms import keywords, weigh_terms
from memory.text.words import read_words

_WORDING = re.compile(
    r"""\b(?:(?P<because>
        because(?:\ of)? | (?:due|owing|thanks)\ to(?=\ (?:the|an?|my|our|his|her|their|its)\b)
        | (?<!is\ )(?<!are\ )(?<!was\ )(?<!were\ )due\ to | as\ a\ (?:result|consequence)\ of
        | (?:caused|triggered|prompted)\ by | result(?:ed|s)\ from
        | wegen | aufgrund | weil | à\ cause\ d[eu]s? | parce\ que | debido\ al? | a\ causa\ del?
    ) | (?:which\ |that\ )?(?:
        led\ to | leads\ to | caused | triggered | result(?:ed|s|ing)\ in | (?:is|that's)\ why
        | führte\ zu[mr]? | a\ (?:causé|entraîné|provoqué) | provocó | causó
    ))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_DOUBT = re.compile(
    r"\b(?:not|never|nothing|maybe|perhaps|possibly|might|may|could|would|nicht|pas)"
    r"(?: \w+){0,2} $|n['’]t(?: \w+){0,2} $|\b(?:if|whether)\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;:()—]| - |\b(?:but|so|and then|although)\b")
_DENIAL = re.compile(r"\b(?:not|no|never)\b|n['’]t\b", re.IGNORECASE)
_READ_CHARS = 20_000
_MOST_CLAUSES = 8
_MOST_TERMS = 12
# Words that more memories have than this name none of them.
_MOST_POSTINGS = 100
_MOST_NAMED = 4
# One word names a memory only if it is this uncommon in the language, and no other has it.
_COMMON_ZIPF = 5.0
# The clause must be this much of the sentence that it names, not a passing mention there.
_LEAST_SHARE = 0.15

_POSTED = f"""
SELECT given.term, ARRAY(
    SELECT passage_id >> {ORDINAL_BITS} FROM memory_posting
    WHERE space_id = %(space)s AND term = given.term AND collection_id = %(collection)s
    LIMIT {_MOST_POSTINGS + 1}
) FROM unnest(%(terms)s::int8[]) AS given(term)
"""


class Clause(NamedTuple):
    kind: Edge.Kind
    """`because` if it names a cause of what the text says, and `cause` if it names an effect."""
    terms: frozenset[int]
    denies: bool


def stated_clauses(text: str) -> list[Clause]:
    if not _WORDING.search(text[:_READ_CHARS]):
        return []
    language, clauses = read_words(text[:_READ_CHARS]).language, []
    for kind, words in _causal_words(text):
        found = list(keywords(read_words(words).words, [language]))
        terms = frozenset(keyword.terms[0] for keyword in found)
        is_vague = len(terms) == 1 and zipf(words[found[0].start : found[0].stop]) > _COMMON_ZIPF
        if 0 < len(terms) <= _MOST_TERMS and not is_vague:
            clauses.append(Clause(kind, terms, bool(_DENIAL.search(words))))
    return clauses[:_MOST_CLAUSES]


def cause_edges(memories: Sequence[Memory]) -> Iterator[tuple[int, int, str, float]]:
    """For memories of one collection: source, target, kind and weight."""
    stated = [(memory.pk, clause) for memory in memories for clause in stated_clauses(memory.text)]
    if not stated:
        return
    params = {"space": memories[0].space_id, "collection": memories[0].collection_id}
    terms = array({term for _, clause in stated for term in clause.terms})
    posted = dict(fetch(_POSTED, params | {"terms": terms}))
    named = []
    for pk, clause in stated:
        whole = [set(posted[term]) for term in clause.terms if len(posted[term]) <= _MOST_POSTINGS]
        if whole and len(holders := set.intersection(*whole) - {pk}) <= _MOST_NAMED:
            named.append((pk, clause, holders))
    rows = Memory.objects.filter(pk__in={each for *_, holders in named for each in holders})
    rows = rows.filter(hidden=None, corrected_at=None, origins=None)
    texts = dict(rows.values_list("pk", "text"))
    for pk, clause, holders in named:
        shares = {other: _share(clause, texts[other]) for other in holders & texts.keys()}
        shares = {other: share for other, share in shares.items() if share >= _LEAST_SHARE}
        if len(shares) == 1 or (shares and len(clause.terms) > 1):
            best = max(shares, key=lambda other: (shares[other], -other))
            yield pk, best, clause.kind.value, round(0.5 + shares[best] / 2, 4)


def _sentences(text: str) -> list[str]:
    head = text[:_READ_CHARS]
    told = (head[start:stop] for start, stop in split_sentences(head))
    return [sentence for sentence in told if not sentence.rstrip().endswith("?")]


def _causal_words(text: str) -> Iterator[tuple[Edge.Kind, str]]:
    for sentence in _sentences(text):
        for wording in _WORDING.finditer(sentence):
            before, after = sentence[: wording.start()], sentence[wording.end() :]
            if _DOUBT.search(before):
                continue
            following = _CLAUSE_END.split(_WORDING.split(after)[0])[0]
            if wording["because"]:
                yield Edge.Kind.BECAUSE, following
            else:
                yield Edge.Kind.BECAUSE, _CLAUSE_END.split(before.rstrip(", "))[-1]
                yield Edge.Kind.CAUSE, following


def _share(clause: Clause, text: str) -> float:
    """How much of one of the text's statements the clause is.

    Two texts that both blame the storm are not each other's cause, so reasons are not searched.
    """
    language, best = read_words(text[:_READ_CHARS]).language, 0.0
    for sentence in _sentences(text):
        wording = _WORDING.search(sentence)
        if wording and wording["because"]:
            sentence = sentence[: wording.start()] or sentence.partition(",")[2]
        elif wording:
            sentence = sentence[wording.end() :]
        terms = weigh_terms(read_words(sentence)._replace(language=language))
        if clause.terms <= terms.keys() and clause.denies == bool(_DENIAL.search(sentence)):
            best = max(best, len(clause.terms) / len(terms))
    return best
