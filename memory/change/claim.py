"""Reading a fact as a claim, with the keys under which its rivals are found."""

import re
from dataclasses import dataclass

from memory.change import vocabulary as known
from memory.change.clauses import prepare, read_clauses
from memory.change.events import restate
from memory.change.statement import ALSO, GUESSED, PAST, SPEAKERS, UNSURE, Statement
from memory.change.tokens import has_digit, split, tell_language
from memory.change.vocabulary import Words
from memory.change.wording import content, wording_keys

MAX_CHARACTERS = 240
MAX_WORDS = 40
MAX_SENTENCES = 2
MAX_KEYS = 8

_QUESTION = re.compile(r"[?？؟](?!\w)|¿")
_QUOTES = tuple('"“«„>')
_STOPS = frozenset(".!。！")
_UNREAD_SCRIPT = re.compile("[\u0370-\u1dff\u2e80-\ud7af]")


@dataclass(frozen=True, slots=True)
class Claim:
    keys: tuple[str, ...]
    """Narrow look-up keys. Claims that a rule relates share one. They hold the fact's words."""
    subject: str | None
    """A broad key: whom or what the fact is about."""
    words: Words
    statements: tuple[Statement, ...]
    """Empty where the rules do not know the language, or found no verb."""


def read_claim(text: str) -> Claim | None:
    """What a fact states, or None for a question or a text too long to be one fact."""
    if len(text) > MAX_CHARACTERS or _QUESTION.search(text) or text.strip().count("\n") > 1:
        return None
    # Neither a null nor half a surrogate pair could be stored in a key.
    words, names = split(text.replace("\0", " ").encode(errors="replace").decode())
    while words and words[-1] in _STOPS:
        words.pop()
    if not 2 <= len(words) <= MAX_WORDS or sum(word in _STOPS for word in words) >= MAX_SENTENCES:
        return None
    language = tell_language(words, names)
    is_foreign = language != "english"
    statements = _read_statements(text, words, names, language)
    subject: str | None
    if statements:
        keys = [key for statement in statements for key in _keys(statement)]
        if is_foreign or _is_guess(statements):
            keys += wording_keys(tuple(words))
        subject = _owner(statements[0])
    else:
        keys = wording_keys(tuple(words))
        subject = next(iter(content(tuple(words))), None)
    return Claim(tuple(dict.fromkeys(keys))[:MAX_KEYS], subject, tuple(words), statements)


def _is_guess(statements: tuple[Statement, ...]) -> bool:
    return not statements or GUESSED in statements[0].marks


def _read_statements(
    text: str, words: list[str], names: frozenset[str], language: str
) -> tuple[Statement, ...]:
    if language == "other" or (not text.isascii() and _UNREAD_SCRIPT.search(text)):
        return ()
    # With accents and no English function word, a text is more likely not English at all.
    has_sign = text.isascii() or not known.SIGNS["english"].isdisjoint(words)
    is_english = language == "english" and has_sign
    prepared = prepare(words, language)
    clauses = read_clauses(prepared, names, english=is_english)
    statements = tuple(restate(clause, text.split()[0]) for clause in clauses)
    # A hedge reaches across clauses: "If she gets the job, she moves to Lyon".
    quoted = [UNSURE] if text.lstrip().startswith(_QUOTES) else []
    for mark in {UNSURE, ALSO}.intersection(prepared + quoted):
        for statement in statements:
            statement.marks.add(mark)
    if "bought" in prepared and statements:  # Whoever sold a car and bought one still has a car.
        for statement in statements:
            if statement.ended and not statement.ended.named:
                statement.marks.add(UNSURE)
    return statements


def _keys(statement: Statement) -> list[str]:
    """The subject with each thing spoken of, and with the attribute if a value can change."""
    topic = " ".join(statement.topic)
    things = [phrase.words for phrase in (statement.ended, *statement.phrases[:1]) if phrase]
    keys = []
    for words in things:
        ends = [" ".join(words)] if any(map(has_digit, words)) else [words[-1], words[0]]
        keys += [f"{topic}|{end}" for end in ends]
    verb = statement.verb
    is_history = PAST in statement.marks and verb != "be"
    if not things or not (is_history or verb in known.MANY_VALUED_VERBS):
        keys.insert(0, f"{topic}>{verb}")
    if verb in ("move", "base"):
        keys.append(f"{topic}>live")
    if verb in ("move", "become", "switch", "marry") or (
        not is_history and statement.subject not in SPEAKERS and _is_settable(statement)
    ):
        keys.append(f"{topic}>be")
    return keys


def _is_settable(statement: Statement) -> bool:
    """Whether "it moved to ..." could give it a new time, amount or place."""
    return any(
        (phrase.link and (phrase.named or phrase.words[-1] in known.SPOTS))
        or any(
            has_digit(word) or word in known.DAYS or word in known.MONTHS for word in phrase.words
        )
        for phrase in statement.phrases
    )


def _owner(statement: Statement) -> str:
    """The first word of the subject, so that "my car" and "I" fall together, and its number."""
    first, *rest = statement.topic
    return " ".join((first, *filter(has_digit, rest)))
