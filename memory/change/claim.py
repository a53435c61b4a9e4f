"""Reading a fact as a claim, and comparing two claims."""

import re
from dataclasses import dataclass

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.clauses import prepare, read_clauses
from memory.change.denials import compare_endings, compare_polarity
from memory.change.events import restate
from memory.change.finding import Finding
from memory.change.statement import ALSO, GUESSED, PAST, SPEAKERS, UNSURE, Statement
from memory.change.tokens import has_digit, split, tell_language
from memory.change.values import compare_values
from memory.change.vocabulary import Words
from memory.change.wording import compare_wording, content, tells_change, wording_keys

MAX_CHARACTERS = 240
MAX_WORDS = 40
MAX_SENTENCES = 2
MAX_KEYS = 8
CHANGE_LIKENESS = 0.75
"""From here, a stated change is raised against a fact on the same subject that no rule fits."""

_QUESTION = re.compile(r"[?？؟](?!\w)|¿")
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
    prepared = prepare(words, language)
    clauses = read_clauses(prepared, names, english=language == "english")
    statements = tuple(restate(clause, text.split()[0]) for clause in clauses)
    # A hedge reaches across clauses: "If she gets the job, she moves to Lyon".
    for mark in {UNSURE, ALSO}.intersection(prepared):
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


def compare(earlier: Claim, later: Claim, *, likeness: float | None) -> Finding | None:
    """Whether `later` replaces `earlier`, may do so, or (None) can stand beside it.

    `likeness` is the calibrated similarity of their embeddings. It can only raise a conflict.
    """
    if earlier.words == later.words:
        return None
    if not set(earlier.keys).isdisjoint(later.keys):
        found = _compare_statements(earlier, later, likeness)
        is_unread = not earlier.statements or not later.statements
        if not found and is_unread:
            found = compare_wording(earlier.words, later.words)
        if found:
            return found
    is_close = likeness is not None and likeness >= CHANGE_LIKENESS
    if is_close and earlier.subject == later.subject and _reports_change(earlier, later):
        return Finding(False, why.RELATED_CHANGE)
    return None


def _compare_statements(earlier: Claim, later: Claim, likeness: float | None) -> Finding | None:
    findings = []
    for old in earlier.statements:
        if any(_repeats(old, new) for new in later.statements):
            continue
        for new in later.statements:
            if old.topic != new.topic:
                continue
            found = (
                compare_endings(old, new)
                or compare_polarity(old, new)
                or compare_values(old, new, likeness)
            )
            if found:
                # Retiring a fact of two clauses would take the other clause with it.
                sure = old.sure and new.sure and len(earlier.statements) == 1
                certain = found.certain and sure and old.subject == new.subject
                findings.append(Finding(certain, found.why))
    return max(findings, key=lambda found: found.certain, default=None)


def _repeats(old: Statement, new: Statement) -> bool:
    same = (old.topic, old.verb, old.negated) == (new.topic, new.verb, new.negated)
    is_new_ending = new.ended is not None and new.ended != old.ended
    return (
        same and not is_new_ending and [p[:2] for p in old.phrases] == [p[:2] for p in new.phrases]
    )


def _reports_change(earlier: Claim, later: Claim) -> bool:
    if not later.statements:
        return tells_change(later.words)
    is_hinted = not known.HINTS.isdisjoint(set(later.words).difference(earlier.words))
    changes = [
        new
        for new in later.statements
        if (new.changed or (is_hinted and UNSURE not in new.marks)) and ALSO not in new.marks
    ]
    if not earlier.statements:
        return bool(changes)
    return any(_may_touch(old, new) for old in earlier.statements for new in changes)


def _may_touch(old: Statement, new: Statement) -> bool:
    """Whether a change could bear on a statement, in words that no rule connects."""
    if PAST in old.marks or _repeats(old, new) or (old.ended and new.ended and not new.phrases):
        return False
    if new.verb == "start-to" and not old.negated:
        return False
    if old.topic != new.topic:
        # "I sold the Jazz" bears on "My car is a Jazz"; "my brother moved" not on "I live in Turin".
        return not _mentions(old).isdisjoint(_mentions(new))
    return old.verb not in known.MANY_VALUED_VERBS or old.verb != new.verb


def _mentions(statement: Statement) -> set[str]:
    phrases = filter(None, (*statement.phrases, statement.ended))
    is_relative = statement.noun in known.SEVERAL or statement.topic[0] == "i"
    return {*statement.topic[is_relative:], *(word for phrase in phrases for word in phrase.words)}
