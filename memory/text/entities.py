"""Finds the names in a text by their shape, with no model.

A capital marks a name, except where a sentence opens. There a word is a name unless it is a common
word, is built like one, or is followed as one would be.
"""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from memory.text.dates import words as time_words
from memory.text.dates.words import phrases

MAX_ENTITIES = 32
MAX_ENTITY_CHARS = 80
MAX_NAME_WORDS = 6


def _read_word_lists() -> list[frozenset[str]]:
    text = files("memory.text").joinpath("common_words.txt").read_text(encoding="utf-8")
    return [frozenset(section.split()) for section in re.split(r"(?m)^#.*$", text)[1:]]


# Function words never open a name ("The", "Thanks"); content words may ("Bank of England").
_FUNCTION_WORDS, _CONTENT_WORDS = _read_word_lists()
_CALENDAR = frozenset(
    {*time_words.MONTHS, *time_words.WEEKDAYS, *(f"{day}s" for day in time_words.WEEKDAYS)}
    | {*time_words.SHORT_MONTHS, *time_words.SHORT_WEEKDAYS}
) - phrases("jan sun mars julio mei mayo avril augustus janeiro domingo")
_NEVER = phrases(
    "i i'm i've i'll i'd ok okay am pm a.m p.m lol omg btw fyi asap imo tbh idk ps aka todo tv "
    "mr mrs ms dr prof e.g i.e mom mum dad"
)
_TITLES = phrases("mr mrs ms dr prof st mt herr frau")
_PARTICLES = phrases("of of_the de del de_la da di du dos van van_der van_den von bin al la le &")
# Only these take "of": "Bank of England" is one name, "Ines of Northmill" is two.
_TAKES_OF = phrases(
    "bank university college school institute museum department ministry office board house church "
    "society academy league union republic kingdom state states city isle gulf bay sea cape lord "
    "game legend book battle statue hall court duke king queen prince age call tower library"
)
_LABELS = phrases(
    "room invoice order ticket issue plot flat apartment suite unit gate platform flight route bus "
    "line chapter section table floor building block lot bay case bug pr port version sprint "
    "phase level studio locker dock terminal track episode season raum zimmer rechnung salle sala"
)
_OBJECTS = phrases("the a an my your his our their its me him us them it this these those some")
_PLURAL_VERBS = phrases("are were have do aren't don't")
_GERMAN = phrases(
    "der das und ist nicht ich wir ein eine einen einem mit für auf dem den im zum zur sind wird "
    "hat habe sich auch von bei mein meine wurde nach"
)
_ENGLISH = phrases("the and is of to was with for it my")
_GERMAN_NAME_LEADS = phrases("herr herrn frau dr prof namens heißt in aus nach bei")
_GERMAN_NOUN_LEADS = re.compile(r"d(?:er|ie|as|e[mns])|(?:[kmds]?ein|ihr|unser)(?:e[mnrs]?)?")
_GERMAN_NOUN = re.compile(r"(?:ung|heit|keit|schaft|tion|tät|nis|chen)(?:en)?$")
_DERIVED = re.compile(
    r".{3}(?:[ts]ions?|ments?|ness|ities|ity|ship|ology|ical|ful|less|ous|[ai]ble|ative|ized?|ism"
    r"|(?:al|ent|ant|ous|ive|ful|ing|ed|te)ly|[^j]ing|[^mr]ed)$"
)
_ENDINGS = (
    *[("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", "")],
    *[("ing", "e"), ("ly", ""), ("ily", "y"), ("est", ""), ("ers", ""), ("ers", "e")],
)

_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f])"
_TOKEN = re.compile(
    rf"""
      (?P<marker>\[redacted:\w{{1,40}}\])
    | [a-z]{{2,12}}://(?:[^\s/@]{{0,200}}@)?(?:www\.)?(?P<host>[\w.-]*\w)?[^\s<>"){_UNSPACED}]*
    | (?P<email>[A-Za-z0-9][A-Za-z0-9_.+-]{{0,63}}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)+)
    | (?<![\w&])(?P<handle>@[^\W\d][\w-]*+|\#(?:[^\W\d][\w-]*+|\d{{2,}}+))
    | [《「『](?P<title>[^《》「」『』。？！\n]{{1,30}}+)[》」』]
    | (?P<word>{_LETTER}+(?:[-.'’&]{_LETTER}+)*(?:\+\+|\#(?!\w))?)
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(
    r"""(?<!\w)(?:["“„«] ?([^"“”„«»\n]{2,60}+)["”“»]|['‘]([^'‘’\n]{2,60}+)['’])(?!\w)"""
)
_SPEECH = re.compile(r"(?:said|says|asked|replied|wrote|told \w+|[,:=\[({]) ?$")
_CLITIC = re.compile(r"['’](?:s|ll|d|ve|re|m)$|^(?:[ldj]|qu|dell|all|nell)['’](?=[A-ZÀ-Þ])")
_MEASURE = re.compile(r"[\d.-]+(?:[a-zA-Z]{0,4}|-[a-z-]+|[xhT][\d.-]+Z?)")
_CODE = re.compile(
    r"[^\W_]_+[^\W_]|^[a-z]+[A-Z]|^[\w.-]{2,}\.(?:py|js|ts|tsx|jsx|json|md|txt|csv|pdf|docx?|xlsx?"
    r"|pptx?|html?|css|ya?ml|toml|ini|cfg|conf|sh|sql|rs|go|java|cpp|c|h|rb|php|xml|png|jpe?g|svg"
    r"|zip|gz|log|env|lock|com|org|net|io|dev|ai|app|edu|gov|uk|de|fr)$|^\d{1,3}(?:\.\d{1,3}){3}$"
)


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def find_entities(text: str) -> list[str]:
    """The names, codes, addresses and titles in a text: in order, each once, at most 32."""
    distinct: dict[str, str] = {}
    for name in _Reader(text).names():
        if len(name) <= MAX_ENTITY_CHARS:
            distinct.setdefault(name.casefold(), name)
        if len(distinct) == MAX_ENTITIES:
            break
    return list(distinct.values())


def _is_common(word: str) -> bool:
    """Whether a lower-case word is on the lists, as it stands or inflected."""
    if word in _CONTENT_WORDS or word in _FUNCTION_WORDS:
        return True
    for ending, restored in _ENDINGS:
        if word.endswith(ending):
            stem = word.removesuffix(ending) + restored
            if stem in _CONTENT_WORDS or (ending in ("ed", "ing") and stem[:-1] in _CONTENT_WORDS):
                return True
    return False


def _is_code(word: str) -> bool:
    if word.isalpha() and word.islower():
        return False
    if _CODE.search(word):
        return True
    has_digit = any(map(str.isdigit, word))
    return has_digit and any(map(str.isalpha, word)) and not _MEASURE.fullmatch(word)


def _is_title(quoted: str) -> bool:
    return quoted[0].isupper() and quoted.count(" ") < MAX_NAME_WORDS and quoted[-1] not in "?!"


class _Reader:
    """One pass over a text's tokens."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [
            _Token(match.lastgroup, match[match.lastgroup], *match.span())
            for match in _TOKEN.finditer(text)
            if match.lastgroup
        ]
        self.written = {token.text for token in self.tokens}
        self.is_german = len(self.written & _GERMAN) > len(self.written & _ENGLISH)
        self.is_shouted = text.isupper() and len(self.tokens) > 3
        self.titles = {
            match.start(match.lastindex or 0): title
            for match in _QUOTED.finditer(text)
            if (title := (match[1] or match[2]).rstrip(" .,"))
            and _is_title(title)
            and not _SPEECH.search(text, max(0, match.start() - 20), match.start())
        }

    def names(self) -> Iterator[str]:
        done = 0
        for index, (kind, text, start, _) in enumerate(self.tokens):
            if start < done or kind == "marker" or len(text) > MAX_ENTITY_CHARS:
                continue
            if kind != "word":
                yield text
            elif text.isalpha() and text.islower() and text not in _LABELS:
                continue
            elif (title := self.titles.get(start)) and self._is_named_title(title):
                done = start + len(title)
                yield title
            elif number := self._number_of(index):
                done = number.end
                yield f"{text} {number.text}"
            elif _is_code(word := _CLITIC.sub("", text)):
                yield word.removeprefix("www.")
            elif self._is_capitalised(index):
                run = self._run_from(index)
                done = self.tokens[run[-1]].end
                if name := self._name_in(run):
                    yield name

    def _word(self, index: int) -> str:
        """A token in lower case, without its possessive; empty past either end of the text."""
        if not 0 <= index < len(self.tokens):
            return ""
        return _CLITIC.sub("", self.tokens[index].text).lower().replace("’", "'")

    def _gap_before(self, index: int) -> str:
        if not 0 < index < len(self.tokens):
            return "\n"
        return self.text[self.tokens[index - 1].end : self.tokens[index].start]

    def _opens_sentence(self, index: int) -> bool:
        gap = self._gap_before(index)
        if self._word(index - 1) in _TITLES:
            return False
        return not re.fullmatch(rf"[ ,;&/{_UNSPACED}，、]+", gap) or "  " in gap

    def _is_named_title(self, title: str) -> bool:
        return "[redacted:" not in title and title.lower() not in _FUNCTION_WORDS | _CALENDAR

    def _number_of(self, index: int) -> _Token | None:
        """The number that a label such as "Room" carries."""
        if self._word(index) in _LABELS and self._gap_before(index + 1) in (" ", " #"):
            number = self.tokens[index + 1]
            is_count = self._word(index + 2) in time_words.UNITS or (
                self.tokens[index].text == "order" and len(number.text) < 3
            )
            if re.fullmatch(r"#?[A-Z]?\d[\d.-]*[A-Za-z]?", number.text) and not is_count:
                return number._replace(text=number.text.lstrip("#"))
        return None

    def _is_capitalised(self, index: int) -> bool:
        if index >= len(self.tokens) or self.tokens[index].kind != "word":
            return False
        written = _CLITIC.sub("", self.tokens[index].text)
        if not written[:1].isupper() or self._word(index) in _NEVER or _is_code(written):
            return False
        if written.isupper() and len(written) > 1:
            # Capitals for emphasis make no acronym, though "US" and "IT" are ones.
            word = written.lower()
            is_emphasis = _is_common(word) and word not in ("us", "it", "who", "cat", "sat")
            return not (is_emphasis or self.is_shouted)
        return True

    def _run_from(self, first: int) -> list[int]:
        """The capitalised words that follow one another, through "of" and the like."""
        run = [first]
        while True:
            last = run[-1]
            gap, word = self._gap_before(last + 1), self._word(last)
            is_initial = len(word) == 1 and len(run) > 1 or word in _TITLES
            if not (gap in (" ", " & ") or (gap == ". " and is_initial)):
                return run
            if self.tokens[last].text.endswith(("'s", "’s")):
                return run
            following = last + 1 + self._particles_after(last)
            if not self._is_capitalised(following) or self._number_of(following):
                return run
            if self._word(following) in _CALENDAR:
                return run
            run.extend(range(last + 1, following + 1))

    def _particles_after(self, index: int) -> int:
        for count in (2, 1):
            between = self.tokens[index + 1 : index + 1 + count]
            particle = " ".join(token.text for token in between)
            if particle in _PARTICLES and self._gap_before(index + 1 + count) == " ":
                if particle.startswith("of"):
                    return count if self._word(index) in _TAKES_OF else 0
                return 0 if self.is_german or self._word(index) in _FUNCTION_WORDS else count
        return 0

    def _name_in(self, run: list[int]) -> str | None:
        """The name left in a run once the words capitalised by grammar alone are dropped."""
        if len(run) > MAX_NAME_WORDS + 1:
            return None  # a heading
        while run and not self._begins_name(run):
            run = run[1:]
        if not run or (len(run) == 1 and len(self._word(run[0])) < 2):
            return None
        name = self.text[self.tokens[run[0]].start : self.tokens[run[-1]].end]
        return _CLITIC.sub("", name)

    def _begins_name(self, run: list[int]) -> bool:
        index, word = run[0], self._word(run[0])
        written = self.tokens[index].text
        if not self._is_capitalised(index):
            return False
        if word in _CALENDAR:
            # "April Okafor" is a person; "June" alone is taken for the month.
            return len(run) > 1 and word in time_words.AMBIGUOUS_MONTHS and word != "may"
        if any(map(str.isupper, written[1:])) and "-" not in written:
            return True
        if word in _FUNCTION_WORDS or word.endswith("n't"):
            return word == "will" and not self._opens_sentence(index)
        if self.is_german:
            return self._begins_german_name(run)
        if not self._opens_sentence(index):
            return True
        if len(run) > 1:
            return not _is_common(word) or word in _NAME_OPENERS or word in _TAKES_OF
        return self._is_opening_name(index)

    def _is_opening_name(self, index: int) -> bool:
        word, written = self._word(index), self.tokens[index].text
        if word in self.written or _is_common(word.split("-")[0]) or _DERIVED.search(word):
            return False
        if re.search(r"(.)\1\1|^(?:[ah]{3,}|[hm]{2,}|aw+|o+h+)$", word):
            return False  # "Sooo", "Hahaha"
        following = self._word(index + 1) if self._gap_before(index + 1) == " " else ""
        if written.endswith(("'s", "’s")):
            return True
        # "Whisk the eggs" gives an order, and "Otters are shy" speaks of a kind.
        return following not in _OBJECTS and not (word[-1] == "s" and following in _PLURAL_VERBS)

    def _begins_german_name(self, run: list[int]) -> bool:
        """Every German noun has a capital, so a name needs more: a cue, or no article."""
        index, word = run[0], self._word(run[0])
        before = self._word(index - 1)
        if word in _TITLES or _GERMAN_NOUN.search(word) and word != "münchen" or _is_common(word):
            return False
        if before in _GERMAN_NAME_LEADS:
            return True
        if self._opens_sentence(index):
            return len(run) > 1 or not self._word(index + 1).endswith(("en", "sind"))
        return len(run) > 1 and not _GERMAN_NOUN_LEADS.fullmatch(before)


_NAME_OPENERS = phrases(
    "new north south east west united national royal saint lake mount fort port project star "
    "red white black green blue golden silver grand central general world open google"
)
