"""What a claim's words say, and whether two texts agree. No Django, and no language model."""

import re
from collections.abc import Iterable
from typing import Literal

from memory.change import compare, read_claim
from memory.change import finding as why
from memory.text.entities import MAX_ENTITIES, find_entities
from memory.text.sentences import split_passages
from memory.text.terms import hash_term, keywords
from memory.text.words import Form, fold, read_words

Verdict = Literal["agrees", "disagrees", "unsure"]

_LINK = re.compile(r"(?:\b[a-z][a-z0-9+.-]{1,20}://|\bwww\.)[^\s<>\"]*[^\s<>\".,;:!?)]", re.I)
_CONTRADICTIONS = {why.NEGATES, why.OPPOSES, why.NEW_VALUE, why.OTHER_VALUE}
# Far fewer than the stop words, among which are "not", "before" and "only".
_FILLER = frozenset({"the", "a", "an", "is", "are", "it", "its", "s", "on", "in", "at", "of", "by"})
_SIGNS = re.compile(r"[$€£¥%<>≤≥]|(?<!\w)[-−](?=\d)")


def without_links(text: str) -> str:
    return _LINK.sub("[link]", text)


def names(text: str, entity: str) -> bool:
    return re.search(rf"(?<![a-z0-9]){re.escape(fold(entity))}(?![a-z0-9])", fold(text)) is not None


def entities_of(text: str, given: Iterable[str] = ()) -> list[str]:
    """Of the `given` ones only those in the text count: the rest are a memory's metadata."""
    text = without_links(text)
    found = [*find_entities(text), *(name for name in given if names(text, name))]
    distinct: dict[str, str] = {}
    for name in found:
        distinct.setdefault(fold(name), name)
    return list(distinct.values())[:MAX_ENTITIES]


def passage_naming(text: str, entities: Iterable[str]) -> str:
    passages, wanted = [text[start:stop] for start, stop in split_passages(text)], list(entities)
    return max(passages, key=lambda each: sum(names(each, name) for name in wanted), default=text)


def terms_of(text: str) -> list[int]:
    return sorted({each.terms[0] for each in keywords(read_words(text).words, ["english"])})


def rival_keys(text: str) -> list[int]:
    """Texts that may contradict each other share one."""
    claim = read_claim(text)
    return [hash_term("rival", key) for key in claim.keys] if claim else []


def contradiction(one: str, other: str) -> str | None:
    """Why both cannot hold, if the change rules can tell."""
    earlier, later = read_claim(one), read_claim(other)
    found = compare(earlier, later, likeness=None) if earlier and later else None
    return found.why if found and (found.certain or found.why in _CONTRADICTIONS) else None


def _words(text: str) -> list[str]:
    words = [each.folded for each in read_words(text).words if each.form is not Form.CODE]
    return [word for word in words if word not in _FILLER]


def gives_away(question: str, claim: str) -> bool:
    """Whether a question leaves nothing of the claim to be told."""
    return set(terms_of(claim)) <= set(terms_of(question))


def judge(claim: str, question: str, answer: str) -> Verdict:
    """An answer agrees if it has, in order, only the claim's words, and all that were not asked."""
    if contradiction(claim, answer):
        return "disagrees"
    claimed, answered = _words(claim), _words(answer)
    rest = iter(claimed)
    is_part = bool(answered) and all(word in rest for word in answered)
    left_out = " ".join(word for word in claimed if word not in answered)
    is_whole = set(_words(left_out)) <= set(_words(question)) | _inflected(left_out, question)
    same_signs = _SIGNS.findall(claim) == _SIGNS.findall(answer)
    return "agrees" if is_part and is_whole and same_signs else "unsure"


def _inflected(text: str, question: str) -> set[str]:
    """The words of a text that the question has in another form."""
    asked = set(terms_of(question))
    return {word for word in text.split() if asked.intersection(terms_of(word))}
