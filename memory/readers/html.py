"""A web page, without its navigation.

trafilatura finds where the main text starts and ends. The text between is taken from the page
itself, which keeps the headings, lists and tables that trafilatura would flatten or leave out.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from json import loads
from typing import Any

from lxml import etree

from memory.readers.base import Document, Reading, Record
from memory.readers.decoding import decode
from memory.readers.fields import as_name, as_time
from memory.readers.markup import Element, element_blocks, element_text, parse_html
from memory.readers.splitting import Block, split_blocks

# Its downloader, which we never use, complains on loading that it lacks SOCKS.
with warnings.catch_warnings(action="ignore"):
    import trafilatura

_CHARSET = re.compile(
    rb"<(?:meta|\?xml)\b[^>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.I
)
_HEAD_BYTES = 64 * 1024
_SEARCHED_CHARS = range(500, 3_000_000)
"""A shorter page is all main text, and trafilatura takes minutes over a longer one."""
_LEAST_MAIN_SHARE = 0.5
_TELLING_CHARS = 30
_AROUND = etree.XPath(
    "//nav | //button[not(ancestor::h2 or ancestor::h3 or ancestor::h4)] | //noscript | //dialog"
    " | //*[self::header or self::footer or self::aside]"
    "[not(ancestor::article or ancestor::main or ancestor::section or ancestor::blockquote)]"
    " | //*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='search'"
    " or @role='complementary' or @role='dialog']"
    " | //a[contains(@href, '#')][. = '#' or . = '§' or . = '¶']"
)
_OF_A_HEADING = etree.XPath("ancestor-or-self::*[self::h1 or self::h2 or self::h3] | .//h1")
_MENU_NAME = re.compile(
    r"nav|menu|sidebar|footer|header|breadcrumb|share|social|related|skip|toc|editsection", re.I
)
_NOTICE_NAME = re.compile(
    r"(cookie|consent)[-_]?(banner|notice|bar|consent)|^(site-)?footer$", re.I
)
_AUTHOR_FIELDS = ("author", "article:author", "dc.creator", "citation_author")
_DATE_FIELDS = ("article:published_time", "datepublished", "date", "dc.date", "citation_date")


def read(document: Document, reading: Reading) -> Iterator[Record]:
    data = document.path.read_bytes()
    stated = _CHARSET.search(data, 0, _HEAD_BYTES)
    html = decode(data, document.encoding or (stated[1].decode() if stated else None))
    page = parse_html(html)
    like = _described(page, document)
    whole = list(element_blocks(page))
    reading.progress(document, 0.3)
    _prune(page)
    blocks = _main_text(list(element_blocks(page)), html) or whole
    for record in split_blocks(blocks, like):
        reading.progress(document, 1)
        yield record


def _described(page: Element, document: Document) -> Record:
    """Only what the page states: a guessed date would file it under the wrong day."""
    stated: dict[str, Any] = {}
    for meta in page.iter("meta"):
        name = meta.get("name") or meta.get("property") or meta.get("itemprop") or ""
        stated.setdefault(name.lower(), meta.get("content"))
    linked = _linked_data(page)
    names = [as_name(each) for each in (*map(stated.get, _AUTHOR_FIELDS), linked.get("author"))]
    times = [*map(stated.get, _DATE_FIELDS), linked.get("datePublished")]
    if len(page.findall(".//article")) == 1:
        times += page.xpath("//article//header//time/@datetime")
    titles = [stated.get("og:title"), page.xpath("string(//title[not(ancestor::svg)])")]
    title = next((" ".join(each.split()) for each in titles if each and each.strip()), "")
    headings = [text for heading in page.iter("h1") if (text := element_text(heading))]
    # "Ferns | The Garden Blog" says no more than its heading, and would repeat it in every title.
    own = next((each for each in headings if title.startswith(each)), title)
    return Record(
        text="",
        title=own or (headings[0] if len(headings) == 1 else document.stem),
        author=next((name for name in names if name and "://" not in name), None),
        at=next(filter(None, map(as_time, times)), None),
        url=document.url,
    )


def _linked_data(page: Element) -> dict[str, Any]:
    for script in page.xpath("//script[@type='application/ld+json']/text()"):
        with suppress(ValueError, RecursionError):
            data = loads(script, strict=False)
            things = data.get("@graph", [data]) if isinstance(data, dict) else data
            for thing in things if isinstance(things, list) else ():
                if isinstance(thing, dict) and "datePublished" in thing:
                    return thing
    return {}


def _prune(page: Element) -> None:
    named = [each for each in page.xpath("//body//*[@class or @id]") if _is_furniture(each)]
    for element in _AROUND(page) + named:
        # An unclosed header holds the whole page.
        if not element.xpath(".//main | .//article[.//h1]"):
            element.clear(keep_tail=True)


def _is_furniture(element: Element) -> bool:
    names = (element.get("class", ""), element.get("id", ""))
    if any(map(_NOTICE_NAME.search, names)):
        return True
    if not any(map(_MENU_NAME.search, names)) or _OF_A_HEADING(element):
        return False
    linked = _squeezed("".join(element.xpath("descendant-or-self::a//text()")))
    return 2 * len(linked) > len(_squeezed(element.xpath("string()")))


def _main_text(blocks: list[Block], html: str) -> list[Block]:
    sizes = [len(block.text) for block in blocks]
    if sum(sizes) not in _SEARCHED_CHARS or len(html) not in _SEARCHED_CHARS:
        return blocks
    main = _squeezed(trafilatura.extract(html, fast=True, favor_recall=True) or "")
    found = [n for n, block in enumerate(blocks) if _is_in(block, main)]
    if not found or sum(sizes[found[0] : found[-1] + 1]) < _LEAST_MAIN_SHARE * sum(sizes):
        return blocks
    # From the page's heading to the last of the short lines that close the text.
    start, end = found[0], found[-1] + 1
    start = next((n for n in reversed(range(start + 1)) if blocks[n].level == 1), start)
    while start and blocks[start].level != 1:
        if not blocks[start - 1].level and _squeezed(blocks[start - 1].text) not in main:
            break
        start -= 1
    for n in range(end, len(blocks)):
        if blocks[n].alone or (not blocks[n].level and _is_in(blocks[n], main, least=5)):
            end = n + 1
    return [block for n, block in enumerate(blocks) if start <= n < end or block.alone]


def _is_in(block: Block, main: str, *, least: int = _TELLING_CHARS) -> bool:
    lines = [_squeezed(line)[: 2 * _TELLING_CHARS] for line in block.text.split("\n")]
    return any(len(line) >= least and line in main for line in lines)


def _squeezed(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text)
