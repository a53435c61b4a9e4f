"""The word lists in lists/, loaded into the shapes that the rules look things up in."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

Words = tuple[str, ...]
Rewrites = dict[str, list[tuple[Words, Words]]]
"""Phrases and their replacements by first word, the longest phrase first."""


class _List:
    def __init__(self, name: str) -> None:
        self._sections: dict[str, list[str]] = {}
        lines: list[str] = []
        path = Path(__file__).with_name("lists") / f"{name}.txt"
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                lines = self._sections[line.strip("[]")] = []
            elif line and not line.startswith("#"):
                lines.append(line)

    def ordered(self, section: str) -> list[str]:
        return [" ".join(words) for line in self._sections[section] for words in _expand(line)]

    def words(self, section: str) -> frozenset[str]:
        return frozenset(self.ordered(section))

    def mapping(self, section: str) -> dict[str, str]:
        rows = (line.split(" > ") for line in self._sections[section])
        return {" ".join(words): right for left, right in rows for words in _expand(left)}

    def rivals(self, section: str) -> dict[str, set[str]]:
        """For each word, those that stand across a bar from it."""
        rivals: dict[str, set[str]] = {}
        for line in self._sections[section]:
            for one, other in product([side.split("/") for side in line.split(" | ")], repeat=2):
                for word in one if one is not other else ():
                    rivals.setdefault(word, set()).update(other)
        return rivals


def _expand(line: str) -> Iterator[Words]:
    for entry in line.split(","):
        yield from product(*(word.split("/") for word in entry.split()))


def _rewrites(mapping: dict[str, str]) -> Rewrites:
    table: Rewrites = {}
    for phrase in sorted(mapping, key=lambda phrase: -phrase.count(" ")):
        words = tuple(phrase.split())
        table.setdefault(words[0], []).append((words, tuple(mapping[phrase].split())))
    return table


def _inflections(verb: str) -> Iterator[tuple[str, str]]:
    """Each regular form of a verb with its ending. Some are misspelt, and so never met."""
    yield verb, ""
    for stem in (verb, verb + "e", verb[:-1] + "ie"):
        yield stem + "s", "s"
    for stem in (verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i"):
        yield stem + "ed", "ed"
        yield stem + "ing", "ing"


_grammar, _verbs, _nouns, _places, _other = map(
    _List, ("grammar", "verbs", "nouns", "places", "other")
)
_translated = {name: _List(name) for name in ("italian", "german", "french", "spanish")}

ARTICLES = _grammar.words("articles")
OWNERS = _grammar.words("owners")
PREPOSITIONS = _grammar.words("prepositions")
AUXILIARIES = _grammar.words("auxiliaries")
PRONOUNS = _grammar.words("pronouns")
UNCLEAR_SUBJECTS = _grammar.words("unclear subjects")
OPENERS = _grammar.words("openers")
DAYS = _grammar.words("days")
MONTHS = _grammar.words("months")
PERIODS = _grammar.words("periods")
HINTS = _grammar.words("hints")
BOUNDS = _grammar.words("bounds")
NUMBERS = {word: str(value) for value, word in enumerate(_grammar.ordered("numbers"))}
ORDINALS = {word: str(value) for value, word in enumerate(_grammar.ordered("ordinals"))}
RECENT = _rewrites(
    dict.fromkeys(_grammar.ordered("recent"), "")
    | dict.fromkeys(_grammar.ordered("passing"), "+unsure")
)

PHRASES = {name: _rewrites(words.mapping("phrases")) for name, words in _translated.items()}
PHRASES["english"] = _rewrites(
    dict.fromkeys(_grammar.ordered("additions"), "") | _grammar.mapping("phrases")
)
SIGNS = {
    name: words.words("signs")
    for name, words in {"english": _grammar, "other": _other, **_translated}.items()
}
"""Words that tell each language. Of two languages with as many, the first is taken."""

VERB_FORMS = {
    form: (verb, ending) for verb in _verbs.ordered("verbs") for form, ending in _inflections(verb)
} | {form: (form, "ed") for form in _verbs.ordered("past")}
READINGS = _rewrites(_verbs.mapping("readings"))
IMPLIES = _verbs.mapping("implies")
OPPOSITE_VERBS = _verbs.rivals("opposites")
ENDINGS = {verb: frozenset(ended.split("/")) for verb, ended in _verbs.mapping("endings").items()}
ONE_VALUED_VERBS = _verbs.words("one-valued")
MEASURES = _verbs.words("measures")
USUALLY_ONE_VALUED_VERBS = _verbs.words("usually one-valued")
USUALLY_ONE_PLACE_VERBS = _verbs.words("usually one place")
TIMED_VERBS = _verbs.words("timed")
SCHEDULED_VERBS = _verbs.words("scheduled")
PLACING_VERBS = _verbs.words("placing")
MANY_VALUED_VERBS = _verbs.words("many-valued")

ROLES = _nouns.words("people in a role")
OFTEN_SEVERAL = _nouns.words("often several")
ATTRIBUTES = _nouns.words("attributes") | ROLES
SUPERLATIVES = _nouns.words("superlatives")
OCCASIONS = _nouns.words("occasions")
SEVERAL = _nouns.words("several")
RECURRING = _nouns.words("recurring")
TRADES = _nouns.words("trades")
PREMISES = _nouns.words("premises")
NAMED_VALUES = _nouns.words("named values")
DECIDED = _nouns.words("decided")
GROUPS = _nouns.words("groups")
SPOTS = _nouns.words("spots")
DESCRIBERS = _nouns.words("describers")
PEOPLES = _nouns.words("peoples")
EXCLUSIVE = _nouns.rivals("exclusive")
CONTRASTING = _nouns.rivals("contrasting")

PLACE_SIZES = {
    place: size for size in ("countries", "areas", "cities") for place in _places.ordered(size)
}
PLACE_NAMES = _places.mapping("other names")

FOREIGN_NEGATIONS = _other.words("negations")
FOREIGN_CHANGES = _other.words("changes")
FOREIGN_LIKINGS = _other.words("likings")
