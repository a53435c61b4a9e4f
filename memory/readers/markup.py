"""HTML as blocks of text: headings, paragraphs, lists and the rows of tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from lxml import etree

from memory.readers.base import Unreadable
from memory.readers.splitting import Block, row_text

Element: TypeAlias = etree._Element

_UNSEEN = {"title", "script", "style", "template", "svg", "select", "iframe", "rt", "rp"}
_UNSEEN |= {"annotation", "annotation-xml", "xml"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = {"ul", "ol", "menu", "dl"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend"),
    *("li", "main", "nav", "p", "pre", "section", "summary", "table", "td", "th", "tr"),
    *_HEADINGS,
    *_LISTS,
}
_MOST_SPAN = 50
_MOST_INDENT = 8
_LAYOUT_CELL_CHARS = 500
_TEXT_OUTSIDE_CELLS = "(. | ./* | ./*/tr)[not(self::caption)]/text()[normalize-space()]"
_HIDDEN = re.compile(r"display\s*:\s*none", re.I)
_SPACES = re.compile(r"\s+")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u00ad\u200b\u2060\u034f"))
# The parser drops what follows the end of the page, and browsers show it.
_PAGE_END = re.compile(r"</(?:body|html)\s*>", re.I)


def parse_html(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    data = _PAGE_END.sub("", html).replace("\0", "").encode(errors="replace")
    root = etree.fromstring(data, parser) if data.strip() else None
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise Unreadable("its HTML is nested too deeply. Save it as text or PDF.")
    return etree.Element("html") if root is None else root


def html_blocks(html: str) -> Iterator[Block]:
    return element_blocks(parse_html(html))


def html_text(html: str) -> str:
    return "\n\n".join(block.text for block in html_blocks(html))


def element_text(element: Element) -> str:
    """On one line."""
    return " ".join(word for block in element_blocks(element) for word in block.text.split())


def element_blocks(root: Element) -> Iterator[Block]:
    page = _Page()
    walk = etree.iterwalk(root, events=("start", "end"))
    skipped = None
    for event, element in walk:
        if event == "end":
            if element is not skipped:
                page.close(element)
            if element is not root:
                page.write(element.tail)
        elif _is_unseen(element):
            skipped = element
            walk.skip_subtree()
        elif element.tag == "table" and (rows := _data_rows(element)):
            page.end_block()
            page.blocks += rows
            skipped = element
            walk.skip_subtree()
        else:
            page.open(element)
            page.write(element.text)
        yield from page.blocks
        page.blocks.clear()
    page.end_block()
    yield from page.blocks


@dataclass(slots=True)
class _Page:
    """Text as a browser would lay it out."""

    blocks: list[Block] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    numbers: list[int | None] = field(default_factory=list)
    """For each open list, its next item's number; None if it has bullets."""
    marker: str = ""
    level: int = 0
    verbatim: int = 0

    def write(self, text: str | None) -> None:
        if text:
            self.pieces.append(text)

    def open(self, element: Element) -> None:
        tag = element.tag
        if tag == "br":
            self.end_line(keep_empty=True)
        elif tag in _BLOCKS:
            self._part(tag)
        if tag in _HEADINGS and not self.numbers:
            self.level = _HEADINGS[tag]
        elif tag == "pre":
            self.verbatim += 1
        elif tag in _LISTS:
            self.numbers.append(_number(element.get("start")) if tag == "ol" else None)
        elif tag == "li":
            number = self.numbers[-1] if self.numbers else None
            indent = "  " * min(len(self.numbers) - 1, _MOST_INDENT)
            self.marker = indent + ("- " if number is None else f"{number}. ")
            if number is not None:
                self.numbers[-1] = number + 1

    def close(self, element: Element) -> None:
        tag = element.tag
        if tag in _LISTS:
            self.numbers.pop()
        if tag in _BLOCKS:
            self._part(tag)
        if tag in _HEADINGS:
            self.level = 0
        elif tag == "pre":
            self.verbatim -= 1
        elif tag == "li":
            self.marker = ""

    def _part(self, tag: str) -> None:
        if self.numbers or self.verbatim > (tag == "pre"):
            self.end_line()
        else:
            self.end_block()

    def end_line(self, *, keep_empty: bool = False) -> None:
        line = "".join(self.pieces).translate(_INVISIBLE)
        line = line.rstrip() if self.verbatim else _SPACES.sub(" ", line).strip()
        self.pieces.clear()
        if line:
            self.lines.append(self.marker + line)
            self.marker = ""
        elif keep_empty and self.verbatim:
            self.lines.append("")
        elif keep_empty and not self.numbers and not self.level:
            self.end_block()

    def end_block(self) -> None:
        self.end_line()
        if text := (" " if self.level else "\n").join(self.lines).strip("\n"):
            self.blocks.append(Block(text, level=self.level))
        self.lines.clear()


def _is_unseen(element: Element) -> bool:
    if element.tag in _UNSEEN:
        return True
    # Some pages hide their whole body until a script has run.
    return element.tag not in ("html", "body") and bool(_HIDDEN.search(element.get("style", "")))


def _number(value: str | None) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 10 else 1


def _data_rows(table: Element) -> list[Block]:
    """Nothing for a table that only lays out a page."""
    if table.get("role") == "presentation" or table.find(".//table") is not None:
        return []
    rows = [cells for row in table.iter("tr") if (cells := list(row.iterchildren("td", "th")))]
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return []
    if table.xpath(_TEXT_OUTSIDE_CELLS):
        return []
    grid = _grid(rows)
    heads = next((n for n, cells in enumerate(rows) if not _is_header(cells)), 0)
    if not heads and any(len(cell) > _LAYOUT_CELL_CHARS for row in grid for cell in row):
        return []
    headers = [
        " ".join(dict.fromkeys(row[column] for row in grid[:heads] if column < len(row)))
        for column in range(max(map(len, grid)))
    ]
    texts = []
    for cells, row in zip(rows[heads:], grid[heads:], strict=True):
        if len(cells) == 1 and len(set(row)) == 1:
            texts.append(row[0])
        elif not heads and [cell.tag for cell in cells] == ["th", "td"] and row[-1]:
            texts.append(row_text(row[:1], row[-1:]))
        else:
            texts.append(row_text(headers, row))
    # Rows with no headers mean little apart, so they stay together.
    body = [Block(text, alone=True) for text in texts] if heads else [Block("\n".join(texts))]
    captions = [Block(element_text(caption)) for caption in table.iter("caption")]
    return [block for block in captions + body if block.text.strip()]


def _is_header(cells: list[Element]) -> bool:
    in_head = next(cells[0].iterancestors("thead"), None) is not None
    return in_head or all(cell.tag == "th" or not element_text(cell) for cell in cells)


def _grid(rows: list[list[Element]]) -> list[list[str]]:
    """A merged cell's text stands in every place that it covers."""
    places: list[dict[int, str]] = [{} for _ in rows]
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in places[number]:
                column += 1
            text = element_text(cell)
            down, across = (
                min(_number(cell.get(span)) or 1, _MOST_SPAN) for span in ("rowspan", "colspan")
            )
            for row in places[number : number + down]:
                row.update(dict.fromkeys(range(column, column + across), text))
    return [[row.get(column, "") for column in range(max(row) + 1)] for row in places]
