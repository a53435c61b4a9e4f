"""Reading a question: whom and when it names, and what is left to search for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memory.text.dates import Period, asks_when
from memory.text.entities import find_entities, is_common
from memory.text.frequency import RARE, zipf
from memory.text.past import asks_about_past
from memory.text.terms import Keyword, keywords, mention_term
from memory.text.words import Form, Word, read_words

Span = tuple[int, int]

# Authors that are also everyday words: "the user table" names nobody.
_ROLES = frozenset({"user", "assistant", "system", "tool", "human", "agent", "ai", "bot"})
_POSSESSIVES = ("'s", "’s")
_YEARS = range(1000, 2036)


class Naming(NamedTuple):
    """A place where the question names authors."""

    words: list[Word]
    authors: frozenset[str]


@dataclass(frozen=True, slots=True)
class Question:
    embedded_as: str
    words: list[Word]
    keywords: list[Keyword]
    """Those of `embedded_as`, then, with empty spans, those that were taken out of it."""
    distinctive: list[bool]
    """For each keyword, whether it is a code, a name or a rare word."""
    namings: list[Naming]
    periods: list[Period]
    asks_when: bool
    about_past: bool

    @property
    def topic_size(self) -> int:
        """How many keywords it has, beside its authors and dates."""
        return sum(keyword.stop > keyword.start for keyword in self.keywords)

    @property
    def mention_ranks(self) -> list[int]:
        """For the last keywords, which stand for its authors: 2 for the first author, else 1."""
        return [1 + (not place) for place, each in enumerate(self.namings) for _ in each.words]

    @property
    def authors(self) -> list[str]:
        return sorted({author for naming in self.namings for author in naming.authors})

    @property
    def first_authors(self) -> list[str]:
        return sorted(self.namings[0].authors) if self.namings else []


def find_namings(text: str, words: list[Word], speakers: Iterable[tuple[str, str]]) -> list[Naming]:
    """`speakers` pairs a folded word with an author whose name has it."""
    authors_of: dict[str, set[str]] = {}
    for folded, author in speakers:
        authors_of.setdefault(folded, set()).add(author)
    namings: list[Naming] = []
    for word in words:
        if word.folded not in authors_of or not _is_name(text, word):
            continue
        authors = frozenset(authors_of[word.folded])
        last = namings[-1] if namings else None
        if last and word.start == last.words[-1].stop + 1 and authors & last.authors:
            namings[-1] = Naming([*last.words, word], authors & last.authors)
        else:
            namings.append(Naming([word], authors))
    return namings


def reword(text: str, words: list[Word], namings: list[Naming], dates: Sequence[Span]) -> str:
    """The question in the voice of the memory that would answer it, and without these dates."""
    edits = [(start, stop, "") for start, stop in dates] + _in_authors_voice(text, namings)
    kept = (w for w in words if not any(start <= w.start < stop for start, stop, _ in edits))
    return _apply(text, edits) if any(word.form is not Form.STOP for word in kept) else text


def read_question(
    text: str,
    rewritten: str,
    *,
    namings: list[Naming],
    dates: Sequence[Span],
    periods: list[Period],
) -> Question:
    """`dates` are the spans that were taken out in rewording."""
    words = read_words(rewritten).words
    if all(word.form is Form.STOP for word in words):
        words = [word._replace(form=Form.WORD) for word in words]

    found = list(keywords(words))
    names = find_entities(text)
    distinctive = [_is_distinctive(rewritten[k.start : k.stop], k.form, names) for k in found]
    dated = [k for start, stop in dates for k in keywords(read_words(text[start:stop]).words)]
    found += [keyword._replace(start=0, stop=0) for keyword in dated]
    found += [
        Keyword(0, 0, Form.WORD, (mention_term(word.folded),))
        for naming in namings
        for word in naming.words
    ]
    distinctive += [False] * (len(found) - len(distinctive))
    return Question(
        rewritten,
        words,
        found,
        distinctive,
        namings,
        periods,
        asks_when(text),
        asks_about_past(text),
    )


def _is_name(text: str, word: Word) -> bool:
    if word.folded in _ROLES or word.form is Form.STOP:
        return False
    return not text[word.start].islower() or not is_common(word.folded)


def _is_distinctive(written: str, form: Form, names: list[str]) -> bool:
    if form is Form.RUN:
        return False
    if written.isdecimal():
        return len(written) > 2 and not (len(written) == 4 and int(written) in _YEARS)
    if written in names:
        return not is_common(written.lower())
    return form is Form.CODE or zipf(written) == RARE


def _in_authors_voice(text: str, namings: list[Naming]) -> list[tuple[int, int, str]]:
    """The first author named becomes "I", and any other "you"."""
    edits = []
    for naming in namings:
        start, stop = naming.words[0].start, naming.words[-1].stop
        who, whose = ("I", "my") if naming.authors == namings[0].authors else ("you", "your")
        if text.startswith(_POSSESSIVES, stop):
            edits.append((start, stop + 2, whose))
        else:
            edits.append((start, stop, who))
    return edits


def _apply(text: str, edits: list[tuple[int, int, str]]) -> str:
    pieces, position = [], 0
    for start, stop, replacement in sorted(edits):
        if start >= position:
            kept = text[position:start]
            pieces += [kept, replacement] if replacement else [kept.rstrip()]
            position = stop
    return ("".join(pieces) + text[position:]).strip()
