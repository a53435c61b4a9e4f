"""A playbook's steps, which are ordinary Markdown: a numbered list, or numbered headings."""

import re
from collections.abc import Iterable, Sequence
from textwrap import dedent, indent
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

_TITLE_CHARS = 100
_MARKER = re.compile(r" *\d+[.)] ?")
_NUMBERED = re.compile(r"(?:step\s+\d+\s*[.):—–-]?|\d+[.)](?!\d))\s*", re.IGNORECASE)
_BOLD = re.compile(r"\*\*(.+?)\*\*")
_SENTENCE_END = re.compile(r"(?<=[.!?:])\s|\n")
_parser = MarkdownIt("commonmark", {"html": False}).disable("inline")


class Step(NamedTuple):
    number: int
    title: str
    text: str
    """All of it, as Markdown."""
    lines: tuple[int, int]
    """Where it lies in the body: the first line from 0, and the one after its last."""


def find_steps(body: str) -> list[Step]:
    """From the section headed "Steps", if there is one: its numbered headings, or else its list."""
    lines = body.split("\n")
    tokens = _section(_parser.parse(body))
    found = _headed(tokens, lines) or _listed(tokens, lines)
    steps = []
    for number, (start, stop, text) in enumerate(found, 1):
        while stop > start + 1 and not lines[stop - 1].strip():
            stop -= 1
        steps.append(Step(number, _title(text.strip()), text.strip(), (start, stop)))
    return steps


def steps_markdown(steps: Iterable[str]) -> str:
    """A "Steps" section that `find_steps` reads back. A step may have several lines."""
    items = []
    for number, text in enumerate(steps, 1):
        marker = f"{number}. "
        items.append(marker + indent(text.strip(), " " * len(marker)).lstrip())
    return "## Steps\n\n" + "\n".join(items)


def _headings(tokens: Sequence[Token]) -> list[tuple[int, str, str]]:
    """The index, tag and text of each heading that is not inside something else."""
    return [
        (at, token.tag, tokens[at + 1].content)
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0
    ]


def _end(tokens: Sequence[Token], at: int) -> int:
    """The index at which the section under the heading at `at` ends."""
    for later in range(at + 1, len(tokens)):
        token = tokens[later]
        if token.type == "heading_open" and token.level == 0 and token.tag <= tokens[at].tag:
            return later
    return len(tokens)


def _section(tokens: Sequence[Token]) -> Sequence[Token]:
    for at, _, text in _headings(tokens):
        if text.strip(" :").lower() == "steps":
            return tokens[at : _end(tokens, at)]
    return tokens


def _headed(tokens: Sequence[Token], lines: list[str]) -> list[tuple[int, int, str]]:
    numbered = [each for each in _headings(tokens) if _NUMBERED.match(each[2])]
    found = []
    for at, tag, heading in numbered:
        if tag == numbered[0][1]:
            spans = [token.map for token in tokens[at : _end(tokens, at)] if token.map]
            (start, under), stop = spans[0], max(span[1] for span in spans)
            title = _NUMBERED.sub("", heading, count=1)
            found.append((start, stop, "\n".join([title, *lines[under:stop]])))
    return found


def _listed(tokens: Sequence[Token], lines: list[str]) -> list[tuple[int, int, str]]:
    """The first list, and those that go on counting after something interrupted it."""
    found: list[tuple[int, int, str]] = []
    for token in tokens:
        if token.type == "ordered_list_open" and token.level == 0:
            if found and token.attrs.get("start") != len(found) + 1:
                break
        elif token.type == "list_item_open" and token.level == 1 and token.info and token.map:
            start, stop = token.map
            rest = dedent("\n".join(lines[start + 1 : stop]))
            found.append((start, stop, f"{_MARKER.sub('', lines[start], count=1)}\n{rest}"))
    return found


def _title(text: str) -> str:
    bold = _BOLD.match(text)
    title = (bold[1] if bold else _SENTENCE_END.split(text, maxsplit=1)[0]).rstrip(".: ")
    return title if len(title) <= _TITLE_CHARS else title[: _TITLE_CHARS - 1] + "…"
