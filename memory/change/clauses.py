"""Finding the clauses of a fact, and the subject, verb and phrases of each."""

from memory.change import vocabulary as known
from memory.change.statement import (
    CHANGE,
    EVENT,
    GUESSED,
    INSTEAD,
    PAST,
    PLURAL,
    SPEAKERS,
    UNSURE,
    Phrase,
    Statement,
)
from memory.change.tokens import has_digit, match, rewrite, spell_values
from memory.change.verbs import MODALS, find_verb, guess_verb, read_verb
from memory.change.vocabulary import Words

_JOINERS = frozenset({",", ";", ".", "!", "and", "but", "so", "-", "—", "–"})
DETERMINERS = known.ARTICLES | {"my", "our", "your"}
_HOURS = frozenset(map(str, range(1, 24)))
_SPEAKERS = {"my": "i", "user": "i", "our": "we"}


def read_clauses(words: list[str], names: frozenset[str], *, english: bool) -> list[Statement]:
    """One statement for each clause, or none if no verb is found."""
    statements: list[Statement] = []
    for clause in _cut(words):
        previous = statements[-1] if statements else None
        statement = _read_clause(clause, names, previous, english=english)
        if statement:
            statements.append(statement)
        elif previous:
            previous.marks.add(UNSURE)
        else:
            return []
    return statements


def _cut(words: list[str]) -> list[list[str]]:
    """Cuts at a joiner only where there is a verb on both sides of it."""
    if _JOINERS.isdisjoint(words):
        return [words]
    for at, word in enumerate(words):
        if word in _JOINERS and _has_verb(words[:at]):
            rest = words[at + 1 :]
            while rest and rest[0] in _JOINERS:
                rest = rest[1:]
            stop = next((i for i, later in enumerate(rest) if later in _JOINERS), len(rest))
            if _has_verb(rest[:stop]) and rest[0] not in ("which", "who", "because", "since"):
                return [words[:at], *_cut(rest)]
    return [words]


def _has_verb(words: list[str]) -> bool:
    plain = [word for word in words if word[0] != "+"]
    return len(plain) > 1 and find_verb(plain, frozenset()) is not None


def _read_clause(
    words: list[str], names: frozenset[str], previous: Statement | None, *, english: bool
) -> Statement | None:
    if not known.RECENT.keys().isdisjoint(words) and _tells_change(words):
        words = rewrite(words, known.RECENT)
    marks = {word for word in words if word[0] == "+" and word[1:].isalpha()}
    if marks:
        words = [word for word in words if word not in marks]
        if "+pending" in marks and "+completed" not in marks:  # "ist nach" without "gezogen"
            return None
    if words[-1:] == ["instead"]:
        words = words[:-1]
        marks.add(INSTEAD)
    words = _drop_reason(words, marks)
    at = find_verb(words, names)
    if at is None and english and (at := guess_verb(words, names)):
        marks.add(GUESSED)
    if at is None:
        return None
    before, after = words[:at], words[at:]
    negated = "not" in before or before[:1] == ["no"]
    before = [word for i, word in enumerate(before) if word != "not" and (i or word != "no")]
    verb, rest, denied = read_verb(after, marks)
    is_bare = known.VERB_FORMS.get(after[0]) == (after[0], "")
    if previous and (not before or before[0] in ("he", "she", "they", "it")):
        subject, noun = previous.subject, previous.noun
    elif before:
        subject, noun = read_subject(before, marks)
        if english and (is_bare or after[0] == "are") and subject not in SPEAKERS:
            marks.add(PLURAL)
    else:
        # "Use tabs" is a rule for us all, and "Uses tabs" a fact about the user.
        subject, noun = ("we",) if is_bare or after[0] in MODALS else ("i",), ""
    if not subject or (negated and denied):
        return None
    negated = negated or denied or "+denied" in marks
    if EVENT in marks:
        rest = _drop_date(rest, verb, marks)
        if negated:  # "Has not moved" tells of no change.
            marks.difference_update((EVENT, CHANGE))
            marks.add(PAST)
    return Statement(subject, verb, _read_phrases(rest, names), negated, marks, noun)


def _tells_change(words: list[str]) -> bool:
    if "'s" in words and words[words.index("'s") - 1] in ("yesterday", *known.PERIODS, *known.DAYS):
        return False  # "Last week's meeting" is one meeting.
    return CHANGE in words or any(
        (found := match(words, at, known.READINGS)) and CHANGE in found[1]
        for at in range(len(words))
    )


def _drop_reason(words: list[str], marks: set[str]) -> list[str]:
    for at, word in enumerate(words):
        if at > 1 and word in ("because", "since"):
            if "not" in words[:at] and word == "because" and CHANGE not in marks:
                marks.add(UNSURE)  # "I don't run because it is fun" may deny only the reason.
            return words[: at - (words[at - 1] == ",")]
    return words


def _drop_date(words: list[str], verb: str, marks: set[str]) -> list[str]:
    """Takes "in March" or "two weeks ago" off a change. Years ago, it may be mere history."""
    if words[-1:] == ["ago"]:
        if "years" in words[-3:]:
            marks.add(UNSURE)
        return words[:-3] if words[-4:-3] != ["a"] else words[:-4]
    for at, word in enumerate(words):
        tail = words[at + 1 :]
        # After a number, as in "moved to 10 on Friday", it says when the new value holds.
        if not tail or any(map(has_digit, words[:at])):
            break
        if word in ("in", "on") and all(map(_is_date_word, tail)):
            if any(len(part) == 4 and part.isdigit() for part in tail):
                marks.add(UNSURE)
            return words[:at]
        if at and word == "after" and verb in ("move", "sell"):
            return words[:at]
    return words


def _is_date_word(word: str) -> bool:
    is_day = word in known.DAYS and not word.endswith("s")
    return is_day or word in known.MONTHS or word == "th" or (has_digit(word) and ":" not in word)


def read_subject(words: list[str], marks: set[str]) -> tuple[Words, str]:
    """The subject and its head noun. "The code for the gate" reads as "the gate code"."""
    if words[0] in known.UNCLEAR_SUBJECTS:
        marks.add(UNSURE)
    kept = [_SPEAKERS.get(word, word) for word in words if word not in ("the", "'s", ",")]
    if len(kept) > 1 and words[0] == "user" and words[1] != "'s":
        kept[0] = "user"
    link = next((at for at, word in enumerate(kept) if at and word in known.PREPOSITIONS), None)
    noun = kept[(link or 0) - 1] if kept else ""
    if link and kept[link] in ("of", "for"):
        kept = kept[link + 1 :] + kept[:link]
    if noun in known.ATTRIBUTES or noun in known.OFTEN_SEVERAL:
        for word in {"new", "current"}.intersection(kept[:-1]):
            is_adjacent = kept[-2] == word
            # In "the new server port", it may be the server that is new.
            if word == "new" and not (is_adjacent and noun in known.ATTRIBUTES):
                marks.add(UNSURE)
            marks.add(CHANGE)
            kept.remove(word)
    return tuple(kept), noun


def _read_phrases(words: list[str], names: frozenset[str]) -> tuple[Phrase, ...]:
    phrases = []
    link = article = ""
    held: list[str] = []
    for at, word in enumerate(words):
        is_last = at + 1 == len(words)
        is_link = word in known.PREPOSITIONS and not is_last
        if held and (is_link or word in (",", "(")):
            phrases.append(Phrase(link, tuple(held), article, held[-1] in names))
            link, article, held = "", "", []
        if is_link:
            link = f"{link} {word}".strip()
        elif word in DETERMINERS and not is_last and not held:
            article = "a" if word == "an" else word
        elif word not in (",", "(", ")"):
            held.append(word)
    if held:
        is_hour = link == "at" and len(held) == 1 and held[0] in _HOURS
        held = [held[0] + ":00"] if is_hour else held
        phrases.append(Phrase(link, tuple(held), article, held[-1] in names))
    return tuple(phrases)


def prepare(words: list[str], language: str) -> list[str]:
    """The words in the English that the rules know, with markers in place of adverbs."""
    if len(words) > 3 and words[0] in known.OPENERS and words[1] in (":", ",", "that"):
        words = words[2:]
    if words[0] in ("always", "never") and not words[1].removesuffix("ss").endswith(("s", "ed")):
        words = ["we", *words]  # A rule, whose verb may be any word.
    words = spell_values(rewrite(words, known.PHRASES[language]))
    if language != "english" and "i" in words:  # "Non abito" puts the subject after "not".
        words = ["i", *(word for word in words if word != "i")]
    if "may" in words[1:-1] and words[words.index("may", 1) + 1].isalpha():
        before = words[words.index("may", 1) - 1]
        if before not in known.PREPOSITIONS and not has_digit(before) and before != "th":
            words.append(UNSURE)
    return words
