"""A source's own steps, in its own words. The plainest sign of order that it has is followed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from textwrap import dedent
from typing import NamedTuple

from memory.text.sentences import split_sentences
from skills.drafting import wording

_STEP = r"(?:step|schritt|étape|paso|passo|stap|шаг) ?"
_NUMBERED = re.compile(
    rf"(?:{_STEP}(\d{{1,3}})(?: ?[.):—–-])?\s+|\(?(\d{{1,3}})(?:[.)]\s+|[.)](?=[^\W\d])|[、．]\s*)"
    rf"|(?:{_STEP}|no\.?|#): (\d{{1,3}}); (?:[^:;]{{1,20}}: )?)(?=\S)",
    re.IGNORECASE,
)
_INLINE = re.compile(r"(?<=[.:;!] )(\d{1,2})[.)] (?=[^\W\d])")
_BULLET = re.compile(r"[-*+•◦▪–☐] +(?:\[[ xX]\] )?")


class Passage(NamedTuple):
    text: str
    heading: str = ""
    is_rule: bool = False
    """Stored as a rule, so an instruction in any language."""


@dataclass
class Outline:
    steps: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the source says besides."""


class _Section(NamedTuple):
    heading: str
    text: str
    is_rule: bool


def outline(passages: Sequence[Passage]) -> Outline:
    sections = [
        _Section(heading, "\n\n".join(each.text for each in run), is_rule)
        for (heading, is_rule), run in groupby(passages, lambda each: (each.heading, each.is_rule))
    ]
    for read in (_numbered_headings, _numbered_lists, _instructing_headings, _sentences, _headings):
        if len((found := read(sections)).steps) > 1:
            return found
    return _sentences(sections)


def _numbered_headings(sections: list[_Section]) -> Outline:
    # "1. Purpose, 2. Procedure" are chapters, when one of them holds the list.
    is_step = [bool(_NUMBERED.match(each.heading)) for each in sections]
    are_chapters = not any(
        re.match(_STEP, each.heading, re.I) or wording.is_instruction(_unnumbered(each.heading))
        for each in sections
    )
    if are_chapters and len(_numbered_lists(sections).steps) > 1:
        return Outline()
    return _by_heading(sections, is_step)


def _instructing_headings(sections: list[_Section]) -> Outline:
    is_step = [
        bool(each.heading and (wording.is_instruction(each.heading) or _sentences([each]).steps))
        for each in sections
    ]
    return _by_heading(sections, is_step)


def _headings(sections: list[_Section]) -> Outline:
    return _by_heading(sections, [bool(each.heading) for each in sections])


def _by_heading(sections: list[_Section], is_step: list[bool]) -> Outline:
    found = Outline()
    for section, chosen in zip(sections, is_step, strict=True):
        if not chosen:
            found.notes += _noted(section.heading, [section.text])
            continue
        # A heading with nothing under it is read as its own text.
        text = "" if section.text == section.heading else section.text
        found.steps.append(f"**{_unnumbered(section.heading).rstrip('.:')}**\n\n{text}".strip())
    return found


def _numbered_lists(sections: list[_Section]) -> Outline:
    lists = [(section.heading, *_items(section.text)) for section in sections]
    are_several = sum(len(items) > 1 for _, items, _ in lists) > 1
    found = Outline()
    for heading, items, rest in lists:
        if items and heading and are_several:
            items[0] = f"**{_unnumbered(heading).rstrip('.:')}:** {items[0]}"
        found.steps += items
        found.notes += _noted(heading, rest)
    return found


def _items(text: str) -> tuple[list[str], list[str]]:
    """A list's items, and the text around it. What stands between two items is the first one's."""
    items: list[list[str]] = []
    rest: list[str] = []
    loose: list[str] = []
    number = margin = 0
    for line in _lines(text):
        # The whole list may be indented, so depth is counted from its last item.
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip(" "))
        is_nested = bool(items) and indent >= margin + 2
        if marker := None if is_nested else _NUMBERED.match(line.lstrip()):
            before, number = number, int(marker[marker.lastindex or 0])
            (items[-1] if items and number == before + 1 else rest).extend(loose)
            items.append([line.lstrip()[marker.end() :]])
            loose, margin = [], indent
        elif items and line and (not loose or (is_nested and not any(loose))):
            items[-1] += [*loose, line]
            loose = []
        else:
            loose.append(line)
    whole = [(first + "\n" + dedent("\n".join(more))).strip() for first, *more in items]
    return whole, ["\n".join(rest + loose)]


def _lines(text: str) -> Iterator[str]:
    """With a list that was run together, as in "1. Stop it. 2. Drain it.", taken apart."""
    for line in text.split("\n"):
        marks = list(_INLINE.finditer(line))
        opening = _NUMBERED.match(line)
        numbers = [int(opening[opening.lastindex or 0])] if opening else []
        numbers += [int(mark[1]) for mark in marks]
        counts_up = len(numbers) > 1 and numbers == [*range(numbers[0], numbers[0] + len(numbers))]
        cuts = [0, *(mark.start() for mark in marks if counts_up), len(line)]
        yield from (line[cuts[at] : cuts[at + 1]].rstrip() for at in range(len(cuts) - 1))


def _sentences(sections: list[_Section]) -> Outline:
    found = Outline()
    for section in sections:
        rest = []
        for paragraph in re.split(r"\n\s*\n", section.text):
            steps, before = ([paragraph], "") if section.is_rule else _paragraph_steps(paragraph)
            found.steps += steps
            rest.append(before)
        found.notes += _noted(section.heading, rest)
    return found


def _paragraph_steps(paragraph: str) -> tuple[list[str], str]:
    """Its steps, each with the remarks that follow it, and what comes before the first."""
    groups = [""]
    for clause, gap in _clauses(paragraph):
        if len(groups) > 1 and not wording.says_more_than_order(groups[-1]):
            # "Step two." is spoken as a sentence of its own.
            groups[-1] = wording.without_order(clause)
        elif wording.is_ordered(clause) or wording.is_instruction(clause):
            groups.append(wording.without_order(clause))
        else:
            groups[-1] += gap + clause
    return groups[1:], groups[0] if groups[1:] else paragraph


def _clauses(paragraph: str) -> Iterator[tuple[str, str]]:
    """Each with the space that stood before it."""
    for line in map(str.strip, paragraph.split("\n")):
        line, gap = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line, "\n"
        for start, stop in split_sentences(line):
            for clause in wording.clauses(line[start:stop]):
                yield clause, gap
                gap = " "


def _unnumbered(heading: str) -> str:
    return heading[marker.end() :] if (marker := _NUMBERED.match(heading)) else heading


def _noted(heading: str, texts: list[str]) -> list[str]:
    text = re.sub(r"\n{3,}", "\n\n", "\n\n".join(texts)).strip()
    if not text:
        return []
    return [f"**{heading}**\n\n{text}" if heading and heading != text else text]
