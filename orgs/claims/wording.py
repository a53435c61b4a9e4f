"""What a claim's words say, and whether two texts agree. No Django, and no language model."""

import re
from collections.abc import Iterable
from typing import Literal

from memory.change import compare, read_claim
from memory.change import finding as why
from memory.text.sentences import split_passages
from memory.text.terms import hash_term, keywords
from memory.text.words import Form, read_words
from orgs.claims import entities

Verdict = Literal["agrees", "disagrees", "unsure"]

_LINK = re.compile(
    r"""(?: \b[a-z][a-z0-9+.-]{1,20}:// | \bwww\. | \bmailto: | \\\\(?=[\w.-]+\\)
          | (?<![\w.@-])
            (?: (?:[a-z0-9-]+\.)+
                (?-i: com|org|net|edu|gov|info|dev|app|cloud|corp|lan|internal|local
                    | (?!js|ts|py|md|ft)[a-z]{2} )
              | \d{1,3}(?:\.\d{1,3}){3} | localhost )
            (?::\d{2,5})? / )
        [^\s<>"]*[^\s<>".,;:!?)]""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTRADICTIONS = {why.NEGATES, why.OPPOSES, why.NEW_VALUE, why.OTHER_VALUE}
# Far fewer than the stop words, among which are "not", "before" and "only".
_FILLER = frozenset({"the", "a", "an", "is", "are", "it", "its", "s", "on", "in", "at", "of", "by"})
_YES_OR_NO = re.compile(
    r"^\W*(?:is|are|was|were|do|does|did|has|have|had|will|would|can|could|should|confirm)(?:n.?t)?\b"
    r"(?!.*\b(?:who|whom|whose|what|which|when|where|why|how)\b)"
    r"|, (?:right|correct|true)\W*$",
    re.IGNORECASE | re.DOTALL,
)
_ASKS_FOR_NUMBER = re.compile(
    r"\b(?:when|how (?:many|much|long)|(?:what|which) da(?:te|y))\b", re.I
)
_NUMBER = re.compile(r"\b\d+\b")
_SIGNS = re.compile(r"[$€£¥%<>≤≥]|(?<!\w)[-−](?=\d)")


def without_links(text: str) -> str:
    return _LINK.sub("[link]", text)


def passage_naming(text: str, names: Iterable[str]) -> str:
    passages, wanted = [text[start:stop] for start, stop in split_passages(text)], list(names)
    return max(passages, key=lambda p: sum(entities.is_in(n, p) for n in wanted), default=text)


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
    """Whether a question leaves nothing to be told, or suggests what it asks for."""
    told = {name: entities.without(name, claim) for name in entities.find(claim)}
    # The number in "Room 12" is part of a name, which a question may well use.
    numbers = set(_NUMBER.findall(claim)).intersection(*map(_NUMBER.findall, told.values()))
    has_numbers = bool(numbers) and numbers <= set(_NUMBER.findall(question))
    return (
        set(terms_of(claim)) <= set(terms_of(question))
        or bool(_YES_OR_NO.search(question))
        or (has_numbers and bool(_ASKS_FOR_NUMBER.search(question)))
    )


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
