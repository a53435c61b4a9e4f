"""What has to be known about the spaces before a question can be read."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from memory.index.traits import midnight
from memory.ranking.question import Question, find_namings, read_question, reword
from memory.ranking.weights import DAYS_TO_TELL
from memory.reading.scope import Scope
from memory.sql import fetch, text_array
from memory.text.dates import NamedDate, Period, find_named_dates
from memory.text.words import Form, read_words

_YEARS_FOR_A_YEARLESS_DATE = 10
_MOST_DATES = 8

_SPACES = """
SELECT s.id, s.embedder, s.graph_tag, (
    SELECT coalesce(sum(c.passage_count), 0)::int8 FROM memory_collection c
    WHERE c.space_id = s.id {collection}
), s.tuned_passages, ARRAY(
    SELECT ARRAY[k.word, k.author] FROM memory_speaker k
    WHERE k.space_id = s.id AND k.word = ANY(%(words)s::text[]) AND {speakers}
) FROM memory_space s WHERE s.id = ANY(%(spaces)s::int8[])
"""
_ANY_SAID = """
SELECT DISTINCT period.number FROM unnest(%(starts)s::timestamptz[], %(ends)s::timestamptz[])
    WITH ORDINALITY AS period(start, stop, number),
unnest(%(spaces)s::int8[]) AS space(id), LATERAL (
    SELECT FROM memory_memory m
    WHERE m.space_id = space.id AND m.at >= period.start AND m.at < period.stop AND {place} LIMIT 1
) AS said
"""
_LATEST = """
SELECT max(latest.at) FROM unnest(%(spaces)s::int8[]) AS space(id), LATERAL (
    SELECT m.at FROM memory_memory m WHERE m.space_id = space.id AND m.at <= %(as_of)s AND {place}
    ORDER BY m.at DESC LIMIT 1
) AS latest
"""


class SpaceState(NamedTuple):
    pk: int
    embedder: str
    graph_tag: int | None
    passages: int
    """Within the collection that is being searched."""
    tuned_passages: int


@dataclass(frozen=True, slots=True)
class Ground:
    spaces: list[SpaceState]
    question: Question

    @property
    def passages(self) -> int:
        return sum(space.passages for space in self.spaces)


def survey(scope: Scope, text: str, *, on_reworded: Callable[[str], None]) -> Ground:
    """`on_reworded` is given the text to embed as early as it can be known."""
    words = read_words(text).words
    sql = _SPACES.format(
        collection="" if scope.collection is None else "AND c.name = %(collection)s",
        speakers=scope.place("k"),
    )
    content = text_array({word.folded for word in words if word.form is not Form.STOP})
    rows = fetch(sql, scope.params | {"words": content})
    namings = find_namings(text, words, (pair for row in rows for pair in row[-1]))
    dates = find_named_dates(text, today=scope.as_of.date())[:_MOST_DATES]
    periods, spans = _periods(scope, dates) if dates else ([], [])
    reworded = reword(text, words, namings, spans)
    on_reworded(reworded)
    question = read_question(text, reworded, namings=namings, dates=spans, periods=periods)
    return Ground([SpaceState(*row[:-1]) for row in rows], question)


def telling_end(period: Period) -> date:
    return min(period.end, date.max - timedelta(DAYS_TO_TELL)) + timedelta(DAYS_TO_TELL)


def _periods(scope: Scope, dates: list[NamedDate]) -> tuple[list[Period], list[tuple[int, int]]]:
    """Every period named, and the spans of the dates at which something was said.

    Only those are taken out of the question: any other date can match nothing but a text.
    """
    year = scope.as_of.year
    if any(named.period is None for named in dates):
        [(latest,)] = fetch(_LATEST.format(place=scope.place("m")), scope.params)
        year = latest.year if latest else year
    first_year = max(year - _YEARS_FOR_A_YEARLESS_DATE, 2)
    spanned = [
        (named.span, each) for named in dates for each in named.periods(first_year, year + 1)
    ]
    params = {
        "starts": [midnight(period.start) for _, period in spanned],
        "ends": [midnight(telling_end(period)) for _, period in spanned],
    }
    said = fetch(_ANY_SAID.format(place=scope.place("m")), scope.params | params)
    return [period for _, period in spanned], sorted({spanned[number - 1][0] for (number,) in said})
