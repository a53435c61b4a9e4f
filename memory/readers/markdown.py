"""Markdown, with the front matter, tags and wiki links of note-taking apps."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any
from urllib.parse import unquote
from zlib import crc32

import regex
from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from core import limits
from memory.readers import text as plain
from memory.readers.base import Document, Reading, Record
from memory.readers.decoding import open_text
from memory.readers.fields import as_label, as_list, as_name, as_time, as_url, field_lines
from memory.readers.frontmatter import split_front_matter
from memory.readers.markup import html_blocks
from memory.readers.splitting import Block, row_text, split_blocks

_PARSED_BYTES = 16 * 1024 * 1024
_DEEPEST = 50
_DATE_FIELDS = ("date", "created", "created_at", "published")
_WIKI_LINK = re.compile(r"!?\[\[([^\[\]\n|]{1,300})(?:\|([^\[\]\n]{0,300}))?\]\]")
_TAG = regex.compile(r"(?<!\S)#((?:[\w/-]|[\p{Extended_Pictographic}\ufe0f\u200d])+)")
_NOT_A_TAG = re.compile(r"[\d/-]+|(?=.*\d)(?:[0-9a-fA-F]{6}|[0-9a-fA-F]{8})")
_CALLOUT = re.compile(r"^\[!(\w+)\][+-]?")
_HTML_TAG = re.compile(r"</?([A-Za-z][\w-]*)")
_PRIVATE_PLANE = range(0xF0000, 0xFFFFE)


def _wiki_link(state: StateInline, silent: bool) -> bool:
    found = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not found or state.src.startswith("(", found.end()):
        return False
    if not silent:
        state.push("wiki_link", "", 0).content = found[0]
    state.pos = found.end()
    return True


_PARSER = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table")
_PARSER.inline.ruler.before("link", "wiki_link", _wiki_link)
# Keeps an escaped \# apart from the word after it, so that it makes no tag.
_PARSER.disable("text_join")


def read(document: Document, reading: Reading) -> Iterator[Record]:
    if document.path.stat().st_size > _PARSED_BYTES:
        reading.warn(f"{document.name} is very large, so it was read as plain text.")
        yield from plain.read(document, reading)
        return
    with open_text(document) as file:
        source = file.read()
    fields, body = split_front_matter(source)
    tokens = _PARSER.parse(body)
    # The parser drops whatever lies deeper, and at times all that follows.
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        reading.warn(f"{document.name} is nested very deeply, so it was read as plain text.")
        yield from plain.read(document, reading)
        return
    note = _Note(source)
    like, others = _described(fields, document)
    blocks = [Block(note.with_links("\n".join(field_lines(others))))]
    blocks += note.blocks(iter(tokens))
    if not like.title:
        opening = next((block for block in blocks[1:] if block.text.strip()), None)
        has_own = opening and opening.level == 1 and sum(b.level == 1 for b in blocks) == 1
        like.title = opening.text if opening and has_own else document.stem
    if fields and not any(block.text.strip() for block in blocks):
        blocks = [Block(like.title)]
    like.tags = list(dict.fromkeys(like.tags + note.tags))[: limits.TAGS]
    for record in split_blocks(blocks, like):
        reading.progress(document, 1)
        yield note.finished(record)


def _described(fields: dict[str, Any], document: Document) -> tuple[Record, dict[str, Any]]:
    """What the front matter says of every passage, and those of its fields that become text."""
    named = {key.lower(): _without_links(value) for key, value in fields.items()}
    dated = next((key for key in _DATE_FIELDS if as_time(named.get(key))), "")
    tags = named.get("tags") or named.get("tag")
    tags = re.split(r"[,\s]+" if "," not in tags else ",", tags) if isinstance(tags, str) else tags
    like = Record(
        text="",
        title=as_label(named.get("title")),
        author=as_name(named.get("author") or named.get("authors")),
        at=as_time(named.get(dated)),
        url=document.url or as_url(named.get("url")),
        tags=[tag.removeprefix("#") for tag in as_list(tags)],
    )
    taken = {"title": like.title, "author": like.author, "date": dated == "date", "tags": like.tags}
    others = {key: value for key, value in fields.items() if not taken.get(key.lower())}
    like.metadata = {key: _without_links(value) for key, value in others.items()}
    like.metadata["note"] = document.stem
    if aliases := as_list(named.get("aliases") or named.get("alias")):
        like.metadata["aliases"] = aliases
    return like, others


def _without_links(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_links(each) for each in value]
    return _WIKI_LINK.sub(_link_words, value) if isinstance(value, str) else value


def _link_words(link: re.Match[str]) -> str:
    is_size = link[0].startswith("!") and re.fullmatch(r"[\dx]+", link[2] or "")
    if link[2] and not is_size:
        return link[2].strip()
    return " › ".join(filter(None, link[1].partition("#^")[0].strip().split("#")))


class _Note:
    """Turns tokens into blocks.

    A link leaves a private character in the text. It travels through the cutting, and so tells
    which passage holds the link.
    """

    def __init__(self, source: str) -> None:
        self.tags: list[str] = []
        self._taken = set(source)
        self._marks: dict[str, tuple[str, str]] = {}

    def finished(self, record: Record) -> Record:
        metadata = dict(record.metadata)
        marks = [char for char in f"{record.title}{record.text}" if char in self._marks]
        links = [self._marks[mark] for mark in dict.fromkeys(marks)]
        for field in ("links", "urls"):
            if targets := [target for kind, target in links if kind == field]:
                metadata[field] = targets
        unmarked = dict.fromkeys(map(ord, marks))
        title = record.title and record.title.translate(unmarked)
        return replace(record, text=record.text.translate(unmarked), title=title, metadata=metadata)

    def with_links(self, text: str) -> str:
        return _WIKI_LINK.sub(lambda link: self._marked(_link_words(link), "links", link[1]), text)

    def _marked(self, words: str, field: str, target: str) -> str:
        if field == "links":
            target = target.partition("#")[0].strip().removesuffix(".md")
        if not target or not words.strip() or len(self._marks) > len(_PRIVATE_PLANE) / 2:
            return words
        # Chosen by the target alone, so that a new link does not move the cuts after it.
        start = crc32(target.encode(errors="replace"))
        for place in range(start, start + 100):
            mark = chr(_PRIVATE_PLANE[place % len(_PRIVATE_PLANE)])
            link = (field, target)
            if mark not in self._taken and self._marks.setdefault(mark, link) == link:
                return words.rstrip() + mark + words[len(words.rstrip()) :]
        return words

    def blocks(self, tokens: Iterator[Token]) -> Iterator[Block]:
        for token in tokens:
            if token.type == "heading_open":
                yield Block(self._inline(next(tokens)), level=int(token.tag[1]))
            elif token.type == "table_open":
                yield from self._rows(_inside(token, tokens))
            elif token.type.endswith("_list_open"):
                yield Block("\n".join(self._items(_inside(token, tokens))))
            elif token.type == "inline":
                yield Block(self._inline(token))
            elif token.type in ("fence", "code_block"):
                yield Block(token.content)
            elif token.type == "html_block":
                for block in html_blocks(token.content):
                    yield replace(block, text=self.with_links(block.text))

    def _items(self, tokens: Iterator[Token]) -> Iterator[str]:
        for item in tokens:
            marker = f"{item.info}." if item.info else "-"
            text = "\n".join(block.text.rstrip() for block in self.blocks(_inside(item, tokens)))
            if text.strip():
                yield f"{marker} " + text.replace("\n", "\n  ")

    def _rows(self, tokens: Iterator[Token]) -> Iterator[Block]:
        headers, *rows = [
            [self._inline(cell) for cell in _inside(row, tokens) if cell.type == "inline"]
            for row in tokens
            if row.type == "tr_open"
        ]
        yield from (Block(row_text(headers, cells), alone=True) for cells in rows)
        # No row carries the words of a header with nothing under it.
        unused = [name for n, name in enumerate(headers) if not any(row[n] for row in rows)]
        yield Block(row_text([], unused))

    def _inline(self, token: Token) -> str:
        pieces: list[str] = []
        opened, address = 0, ""
        for child in token.children or []:
            if child.type == "link_open":
                opened, address = len(pieces), str(child.attrs["href"])
            elif child.type == "link_close":
                pieces[opened:] = [self._linked("".join(pieces[opened:]), address)]
            else:
                pieces.append(self._piece(child))
        return _CALLOUT.sub(r"\1:", plain.unwrap("".join(pieces).strip().split("\n")))

    def _linked(self, words: str, address: str) -> str:
        if as_url(address):
            return self._marked(words, "urls", address)
        if ":" not in address and address.partition("#")[0].endswith(".md"):
            return self._marked(words, "links", unquote(address).removeprefix("./"))
        return words

    def _piece(self, token: Token) -> str:
        if token.type == "text":
            self.tags += [t for t in _TAG.findall(token.content) if not _NOT_A_TAG.fullmatch(t)]
        elif token.type == "wiki_link":
            return self.with_links(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            return "\n"
        elif token.type == "html_inline":
            name = tag[1].lower() if (tag := _HTML_TAG.match(token.content)) else ""
            # Writers put placeholders and types in angle brackets too: <your name>, List<T>.
            if not name or name in html_tags:
                return "\n" if name in ("br", "li", "p") else ""
        return token.content


def _inside(opening: Token, tokens: Iterator[Token]) -> Iterator[Token]:
    return takewhile(lambda token: token.level > opening.level, tokens)
