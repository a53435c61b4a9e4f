"""The README and `docs/`, as pages. The README's tables give their order."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from django.conf import settings
from django.templatetags.static import static
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

HOME = ""

_PAGE = re.compile(r"(?:docs/)?([a-z0-9-]+)\.md(#.*)?")
_PART = re.compile(
    r"^\| (?:(?P<part>[^|\[]+) \| \|$|\[(?P<label>.+?)\]\(docs/(?P<name>.+?)\.md)", re.MULTILINE
)


class Section(NamedTuple):
    level: int
    title: str
    anchor: str
    text: str


@dataclass(frozen=True, slots=True)
class Page:
    name: str
    html: SafeString
    sections: list[Section]

    @property
    def title(self) -> str:
        return self.sections[0].title

    @property
    def url(self) -> str:
        return url_of(self.name)


class Entry(NamedTuple):
    name: str
    label: str


def url_of(name: str) -> str:
    return reverse("manual_page", args=[name]) if name else reverse("manual")


@cache
def contents() -> dict[str, list[Entry]]:
    parts: dict[str, list[Entry]] = {}
    listed: list[Entry] = []
    for found in _PART.finditer(_source(HOME)):
        if found["part"]:
            listed = parts[found["part"]] = []
        else:
            listed.append(Entry(found["name"], found["label"]))
    return parts


def entries() -> list[Entry]:
    return [Entry(HOME, "Overview"), *(each for part in contents().values() for each in part)]


@cache
def read(name: str) -> Page:
    """`name` is that of one of `entries`."""
    tokens = _parser.parse(_source(name))
    for token in tokens:
        token.attrs.pop("style", None)  # A column's alignment, which the content policy forbids.
        for child in token.children or ():
            _point_here(child)
    sections = list(_sections(tokens))
    return Page(name, mark_safe(_parser.renderer.render(tokens, _parser.options, {})), sections)


def _source(name: str) -> str:
    path = f"docs/{name}.md" if name else "README.md"
    return str((settings.CONTENT_DIR / path).read_text(encoding="utf-8"))


def _point_here(token: Token) -> None:
    if token.type == "image":
        token.attrSet("src", static(f"manual/{str(token.attrs['src']).rpartition('/')[2]}"))
    elif token.type == "link_open":
        address = str(token.attrs["href"])
        if page := _PAGE.fullmatch(address):
            token.attrSet("href", url_of(page[1]) + (page[2] or ""))
        elif not address.startswith(("#", "https://")):
            del token.attrs["href"]  # A file of the source tree.


def _sections(tokens: list[Token]) -> Iterator[Section]:
    """Gives each heading the anchor that GitHub would, so one link works in both places."""
    starts = [place for place, token in enumerate(tokens) if token.type == "heading_open"]
    seen: Counter[str] = Counter()
    for start, end in pairwise([*starts, len(tokens)]):
        title = _words(tokens[start + 1])
        slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1
        tokens[start].attrSet("id", anchor)
        text = " ".join(" ".join(map(_words, tokens[start + 2 : end])).split())
        yield Section(int(tokens[start].tag[1]), title, anchor, text)


def _words(token: Token) -> str:
    if token.children:
        return "".join(map(_words, token.children))
    return " " if token.type == "softbreak" else token.content


def _code(renderer: Any, tokens: list[Token], index: int, *rest: Any) -> str:
    return str(type(renderer).fence(renderer, tokens, index, *rest)).replace(
        "<pre>", '<pre tabindex="0">', 1
    )


_parser = MarkdownIt("commonmark", {"html": False}).enable("table")
# What scrolls sideways must be within the keyboard's reach.
_parser.add_render_rule("table_open", lambda *_: '<div class="sheet" tabindex="0"><table>')
_parser.add_render_rule("table_close", lambda *_: "</table></div>")
_parser.add_render_rule("fence", _code)
