"""Finding the sections of the manual that hold every word asked for."""

import re
from typing import NamedTuple

from config.site import manual

MOST_FOUND = 30

_MOST_WORDS = 10
_BEFORE, _CHARS = 70, 240


class Found(NamedTuple):
    page: manual.Page
    section: manual.Section
    excerpt: str
    spans: list[tuple[int, int]]


def search(query: str) -> list[Found]:
    """Matches the starts of words. One in a heading counts most, then in the page's title."""
    if not (words := re.findall(r"\w+", query.lower())[:_MOST_WORDS]):
        return []
    starts = [re.compile(f"(?<![a-z]){word}") for word in words]
    scored = []
    for entry in manual.entries():
        page = manual.read(entry.name)
        for section in page.sections:
            heading, title, text = section.title.lower(), page.title.lower(), section.text.lower()
            scores = [
                10 * bool(start.search(heading))
                + 4 * bool(start.search(title))
                + (word in text and min(len(start.findall(text)), 3))
                for word, start in zip(words, starts, strict=True)
            ]
            if all(scores):
                scored.append((sum(scores), page, section))
    scored.sort(key=lambda each: -each[0])
    marks = re.compile("|".join(start.pattern for start in starts), re.IGNORECASE)
    return [_found(page, section, marks) for _, page, section in scored[:MOST_FOUND]]


def _found(page: manual.Page, section: manual.Section, marks: re.Pattern[str]) -> Found:
    text = section.text
    first = match.start() if (match := marks.search(text)) else 0
    start = text.rfind(" ", 0, max(first - _BEFORE, 0)) + 1
    excerpt = "…" * (start > 0) + text[start : start + _CHARS] + "…" * (start + _CHARS < len(text))
    return Found(page, section, excerpt, [each.span() for each in marks.finditer(excerpt)])
