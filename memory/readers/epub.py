"""EPUB 2 and 3: the chapters in the order of the spine."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from urllib.parse import unquote, urldefrag

from lxml import etree

from memory.readers.base import Document, Reading, Record, Unreadable
from memory.readers.decoding import decode
from memory.readers.markup import element_blocks, parse_html
from memory.readers.splitting import Block, split_blocks
from memory.readers.unpacking import Member, open_zip, zip_members

_DAMAGED = "it is damaged: its list of chapters cannot be read. Download or save it again."
_ENCODING = re.compile(rb"""(?:encoding|charset)=["']?([\w-]+)""")
# To an HTML parser, <title/> or <script/> opens an element that takes in the rest of the chapter.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-z][\w:-]*)(\s[^<>]*)?/>")
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_NOT_THE_TEXT = {"toc", "landmarks", "page-list", "pagebreak", "doc-toc", "doc-pagebreak"}


def read(document: Document, reading: Reading) -> Iterator[Record]:
    with open_zip(document, reading) as archive:
        book = _Book(zip_members(archive))
        like = Record(
            text="", title=book.detail("title") or document.stem, author=book.detail("creator")
        )
        yield from split_blocks(_blocks(book, document, reading), like)


class _Book:
    def __init__(self, members: list[Member]) -> None:
        # Books made on Windows get the case of their own links wrong.
        self.files = {m.name.casefold(): m for m in members} | {m.name: m for m in members}
        roots = self.xml("META-INF/container.xml").iterfind(".//{*}rootfile")
        paths = (self.find(root.get("full-path", "")) for root in roots)
        opf = next(filter(None, paths), None) or next(
            (member.name for member in members if member.name.endswith(".opf")), ""
        )
        self.package = self.xml(opf)
        self.items = {item.get("id"): item for item in self.package.iterfind(".//{*}item")}
        self.opf = opf

    def find(self, href: str, base: str = "") -> str | None:
        for written in (unquote(urldefrag(href).url), href):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(base), written))
            path = unicodedata.normalize("NFC", path).lstrip("/")
            if member := self.files.get(path) or self.files.get(path.casefold()):
                return member.name
        return None

    def data(self, path: str) -> bytes:
        return b"".join(self.files[path].chunks())

    def xml(self, href: str) -> etree._Element:
        """An empty element if the file is missing or is not XML."""
        data = self.data(path).lstrip() if (path := self.find(href)) else b""
        parser = etree.XMLParser(recover=True, resolve_entities=False)
        root = etree.fromstring(data, parser) if data else None
        return etree.Element("nothing") if root is None else root

    def html(self, path: str) -> etree._Element:
        data = self.data(path)
        declared = _ENCODING.search(data[:1024])
        text = _CDATA.sub("", decode(data, declared[1].decode() if declared else None))
        return parse_html(_SELF_CLOSED.sub(r"<\1\2></\1>", text))

    def detail(self, name: str) -> str | None:
        found = self.package.iterfind(f".//{{*}}metadata//{{*}}{name}")
        text = next(filter(None, map(_text, found)), None)
        return None if text == "Unknown" else text

    def spine(self) -> list[etree._Element]:
        ids = dict.fromkeys(ref.get("idref") for ref in self.package.iterfind(".//{*}itemref"))
        return [self.items[each] for each in ids if each in self.items]

    def locked(self) -> set[str | None]:
        """Books without DRM list files here too, but only their fonts."""
        ciphers = self.xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        return {self.find(cipher.get("URI", "")) for cipher in ciphers}

    def chapter_names(self) -> dict[str | None, str]:
        """What the table of contents calls each file."""
        names: dict[str | None, str] = {}
        for item in self.items.values():
            if not (path := self.find(item.get("href", ""), self.opf)):
                continue
            if _is_navigation(item):
                for link in self.html(path).xpath("(//nav)[1]//a[@href]"):
                    names.setdefault(self.find(link.get("href"), path), _text(link))
            elif item.get("media-type") == "application/x-dtbncx+xml":
                for point in self.xml(path).iterfind(".//{*}navPoint/{*}content"):
                    label = point.getparent().findtext("{*}navLabel/{*}text", "")
                    names.setdefault(self.find(point.get("src", ""), path), label.strip())
        return names


def _blocks(book: _Book, document: Document, reading: Reading) -> Iterator[Block]:
    if not (spine := book.spine()):
        raise Unreadable(_DAMAGED)
    hrefs = [
        item.get("href", "")
        for item in spine
        if not _is_navigation(item) and not item.get("media-type", "").startswith("image/")
    ]
    paths = [book.find(href, book.opf) for href in hrefs]
    if any(book.locked().intersection(paths)):
        raise Unreadable("it is locked with DRM. Use a copy without it.")
    names = book.chapter_names()
    for number, (href, path) in enumerate(zip(hrefs, paths, strict=True)):
        reading.progress(document, number / len(paths))
        if not path:
            reading.warn(f"{document.name} lacks its chapter {unquote(href)}.")
            continue
        blocks = list(_chapter(book.html(path)))
        # Many books style a paragraph to look like a heading.
        if blocks and names.get(path) and not any(block.level for block in blocks):
            is_repeated = blocks[0].text.casefold() == names[path].casefold()
            blocks[:is_repeated] = [Block(names[path], level=1)]
        yield from blocks


def _chapter(root: etree._Element) -> Iterator[Block]:
    for element in list(root.iter()):
        roles = chain.from_iterable(element.get(key, "").split() for key in ("epub:type", "role"))
        # A page break that holds more than its number was left open by mistake.
        if _NOT_THE_TEXT.intersection(roles) and (element.tag == "nav" or not _text(element)[9:]):
            element.clear(keep_tail=True)
    return element_blocks(root)


def _is_navigation(item: etree._Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _text(element: etree._Element) -> str:
    return " ".join("".join(element.itertext()).split())
