"""Choosing the sentence of a memory that answers, and reading a person, date or number from it."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from memory.answers.finding import Found, having, is_message, plain
from memory.answers.likeness import embed
from memory.answers.shapes import Citation
from memory.rendering import one_line
from memory.shapes import Hit
from memory.text.dates import Period, find_mentions, has_time_expression
from memory.text.dates.words import MONTHS, WEEKDAYS
from memory.text.numerals import find_numerals
from memory.text.sentences import is_addressed, split_sentences
from memory.text.words import Form, fold, read_words

_SHORT_CHARS = 120
_WORD_SHARE = 0.5
_TIME_BONUS = 0.15
_QUESTION_COST = 0.5
_WORDS_TO_NOUN = 3
_SPEAKER = re.compile(r"\b(?:I|[Ii]ch|[Jj]e|[Yy]o|[Ii]o|[Ee]u|[Ii]k|[Яя])\b|我|私")
_ASKS_LENGTH = re.compile(r"\bhow (?:long|many|much|soon)\b|\bwhat time\b", re.IGNORECASE)
_PLACING = re.compile(r"\b(?:in|at|from|on|the) $")
_HAPPENED = re.compile(r"\b(?:did|was|were)\b", re.IGNORECASE)


def cite(found: Found, hit: Hit, *, by_meaning: bool = True) -> Citation:
    return Citation(**plain(hit), quote=one_line(_best_sentence(found, hit, by_meaning)))


def sentences_of(hit: Hit) -> list[str]:
    return [hit["match"][slice(*span)] for span in split_sentences(hit["match"])] or [hit["match"]]


def _best_sentence(found: Found, hit: Hit, by_meaning: bool) -> str:
    sentences = sentences_of(hit)
    if len(sentences) == 1 or len(hit["match"]) <= _SHORT_CHARS:
        return hit["match"]
    scores = _WORD_SHARE * having(sentences, found.asked).sum(axis=1) / max(len(found.asked), 1)
    scores -= _QUESTION_COST * np.array([each.endswith(("?", "？")) for each in sentences])
    if found.asking.kind == "when":
        scores += _TIME_BONUS * np.array([has_time_expression(each) for each in sentences])
    if by_meaning and (asked := embed([found.reworded], query=True)) and (told := embed(sentences)):
        scores += np.array([each.vector for each in told]) @ asked[0].vector
    return sentences[int(scores.argmax())]


def person_in(found: Found, cited: Citation) -> str | None:
    """The one name that the question does not have already, or else whoever says "I"."""
    quote, asked = cited["quote"], fold(found.query)
    # A name that opens a sentence may not have been taken for one.
    opening = re.findall(r"^([A-ZÀ-Þ][a-zß-ÿ]+) (?:is|was|has|\w+(?:s|ed))\b", quote)
    named = [name for name in cited["entities"] if name in quote] or opening
    names = [
        name
        for name in named
        if name.istitle()
        and not re.search(rf"\b{re.escape(fold(name))}\b", asked)
        and fold(name) not in (*MONTHS, *WEEKDAYS)
        and read_words(name.lower()).words[0].form is not Form.STOP
        and not _PLACING.search(quote, 0, quote.index(name))
        and not is_addressed(name, quote)
    ]
    author = cited["author"]
    if author and _SPEAKER.search(quote) and fold(author) not in asked:
        names.append(author)
    if len(names) > 1 and " and ".join(names) in quote:
        return " and ".join(names)
    return names[0] if len(names) == 1 else None


def time_in(found: Found, cited: Citation) -> str | None:
    """The date that the quote speaks of, worked out from when it was said."""
    if _ASKS_LENGTH.search(found.query):
        return None
    said = date.fromisoformat(cited["at"][:10])
    quote = cited["quote"]
    text = quote if has_time_expression(quote) else cited["match"]
    if mentions := find_mentions(text, said=said):
        # Of "joined in May and left in July", the one in the clause that was asked about.
        starts = [0, *(mention.span[1] for mention in mentions[:-1])]
        clauses = [text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
        mention = mentions[int(having(clauses, found.asked).sum(axis=1).argmax())]
        written = text[slice(*mention.span)]
        is_yearly = cited["type"] != "episodic" and any(map(str.isdigit, written))
        is_yearly &= mention.period.days == 1 and str(mention.period.start.year) not in written
        # A birthday "on 4 March" has no year to work out.
        return written if is_yearly and _has_month(written) else in_words(mention.period)
    if cited["type"] == "episodic" and _HAPPENED.search(found.query):
        if is_message(cited) or has_time_expression(text):
            return f"By {day_in_words(said)}"
        return day_in_words(said)
    return None


def number_in(found: Found, hit: Hit) -> str | None:
    """A number that stands before the counted noun, as in "has three grown cats"."""
    if found.noun is None:
        return None
    text = hit["match"]
    numerals = list(find_numerals(text))
    for numeral in numerals:
        clause = re.split(r"[.,;:!?]| (?:for|of|in|on|and|to|per|ago)\b", text[numeral.stop :])[0]
        following = [w for w in read_words(clause).words[:_WORDS_TO_NOUN] if w.form is Form.WORD]
        written = text[numeral.start : numeral.stop]
        is_code = re.search(r"[\w#$€£/:-]$", text[: numeral.start]) or clause[:1] != " "
        is_rank = re.search(r"(?:st|nd|rd|th)$", written) and not written.endswith("thousand")
        nouns = [word.folded for word in following]
        is_noun = having(nouns, [found.asked[found.noun]])[:, 0]
        if is_code or is_rank or not is_noun.any():
            continue
        noun = following[int(is_noun.argmax())]
        is_nearest = not any(0 < n.start - numeral.stop < noun.start for n in numerals)
        # "The 2024 invoices" and "the 300 euro invoice" count nothing.
        is_year = re.fullmatch(r"(?:19|20)\d\d", written)
        agrees = noun.folded == found.asked[found.noun].folded or written.lower() in ("1", "one")
        if is_nearest and agrees and not is_year:
            return written
    return None


def day_in_words(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def in_words(period: Period) -> str:
    start, last = period.start, period.end - timedelta(1)
    if start.day == period.end.day == 1:
        if (start.month, last.month, start.year) == (1, 12, last.year):
            return str(start.year)
        ends: Sequence[str] = [f"{day:%B} {day.year}" for day in (start, last)]
    else:
        ends = [day_in_words(start), day_in_words(last)]
    return ends[0] if ends[0] == ends[1] else f"Between {ends[0]} and {ends[1]}"


def _has_month(written: str) -> bool:
    return any(word.folded in MONTHS for word in read_words(written).words)


def in_digits(number: str) -> str:
    readings = next(find_numerals(number)).readings
    return number if number[0].isdigit() else str(min(readings[0]))
