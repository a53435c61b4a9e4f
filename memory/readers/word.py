"""Word documents, as they read with every tracked change accepted.

python-docx opens the package. Its paragraphs leave out insertions, content controls, text boxes
and notes, so the XML is walked here.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.package import Package

from memory.readers.base import Document, Reading, Record
from memory.readers.office import (
    Element,
    M,
    graphic_blocks,
    link_target,
    math_text,
    own_title,
    parse,
    plain_package,
    with_links,
    without_fallbacks,
)
from memory.readers.splitting import Block, split_blocks
from memory.readers.tables import table_blocks
from memory.readers.word_styles import Styles, W, children_by, setting, whole_number

_UNSEEN = {W + name for name in ("del", "moveFrom", "rt", "pPr", "rPr", "sdtPr")}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote", "comment")
_FIELD_LINK = re.compile(r'HYPERLINK\s+"([^"]+)"')
_PAGE_FIELD = re.compile(r"\s*(PAGE|NUMPAGES|SECTIONPAGES|PAGEREF)\b")
_MOST_COLUMNS = 64


@dataclass(frozen=True, slots=True)
class _Item(Block):
    """Of a list."""


@dataclass(frozen=True, slots=True)
class _Aside(Block):
    """A note or a comment, which follows the paragraph or table that refers to it."""


@dataclass(slots=True)
class _Field:
    code: str = ""
    has_result: bool = False


@dataclass(slots=True)
class _Found:
    """What a paragraph holds besides its own words."""

    links: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    fields: list[_Field] = field(default_factory=list)


def read(document: Document, reading: Reading) -> Iterator[Record]:
    main_type = CONTENT_TYPE.WML_DOCUMENT_MAIN
    package = Package.open(plain_package(document, reading, main_type=main_type))
    part = package.main_document_part
    body = without_fallbacks(part.element).body
    if body.find(f".//{W}altChunk") is not None:
        reading.warn(
            f"{document.name} holds content pasted in another format, which was left out. "
            "Open it in Word and save it again."
        )
    walk = _Walk(part)

    def counted() -> Iterator[Element]:
        count = len(body)
        for done, child in enumerate(body):
            reading.progress(document, done / count)
            yield child

    blocks = list(_join_lists(walk.blocks(counted(), part)))
    has_properties = _related(package, RELATIONSHIP_TYPE.CORE_PROPERTIES)
    stated = own_title(package.core_properties.title) if has_properties else None
    like = Record(text="", title=walk.title or stated or document.stem)
    yield from split_blocks(blocks, like)
    margins = dict.fromkeys(
        block.text
        for each in _related(part, RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER)
        for block in walk.blocks(parse(each.blob), each)
        if any(map(str.isalnum, block.text))
    )
    if margins:
        yield from split_blocks([Block("Header and footer", level=1), *map(Block, margins)], like)


class _Walk:
    def __init__(self, part: Any) -> None:
        self.title: str | None = None
        self._styles = Styles(_root(part, "styles"), _root(part, "numbering"))
        self._notes = {
            (kind, key): (note, each)
            for kind in _NOTES
            for each in _related(part, f"/{kind}s")
            for key, note in children_by(parse(each.blob), kind, "id").items()
        }

    def blocks(self, elements: Iterable[Element], part: Any) -> Iterator[Block]:
        for element in _within(elements, "p", "tbl"):
            if element.tag == f"{W}p":
                yield from self._paragraph(element, part)
            else:
                yield from self._table(element, part)

    def _paragraph(self, paragraph: Element, part: Any) -> Iterator[Block]:
        found = _Found()
        text = "".join(self._words(paragraph, part, found)).strip()
        is_deleted = setting(paragraph, "pPr/rPr/del") is not None
        label = "" if is_deleted and not text else self._styles.next_label(paragraph)
        if text and (level := self._styles.level(paragraph)):
            yield Block(f"{label} {text}".strip(), level=level)
        elif text and label:
            yield _Item(f"{label} {with_links(text, found.links)}")
        elif text:
            if not self.title and self._styles.is_title(paragraph):
                self.title = " ".join(text.split())
            yield Block(with_links(text, found.links))
        yield from found.blocks

    def _words(self, parent: Element, part: Any, found: _Found) -> Iterator[str]:
        for element in filter(_is_seen, parent):
            name = element.tag.removeprefix(W)
            if name == "t" or name in _SIGNS:
                if all(f.has_result and not _PAGE_FIELD.match(f.code) for f in found.fields):
                    yield _SIGNS.get(name) or element.text or ""
            elif name in ("fldChar", "instrText"):
                _follow_field(element, found)
            elif name == f"{M}oMath":
                yield math_text(element)
            elif name == "txbxContent":
                found.blocks += self.blocks(element, part)
            elif name.removesuffix("Reference") in _NOTES:
                found.blocks += self._note(name.removesuffix("Reference"), element.get(f"{W}id"))
            elif not _PAGE_FIELD.match(element.get(f"{W}instr", "")):
                if name == "drawing":
                    found.blocks += graphic_blocks(element, part)
                elif name == "hyperlink" and (link := link_target(part, element)):
                    found.links.append(link)
                yield from self._words(element, part, found)

    def _note(self, kind: str, key: str) -> Iterator[Block]:
        if (kind, key) not in self._notes:
            return
        note, part = self._notes.pop((kind, key))
        if text := "\n".join(block.text for block in self.blocks(note, part)):
            by = f" by {author}" if (author := note.get(f"{W}author")) else ""
            yield _Aside(f"{kind.capitalize()}{by}: {text}")

    def _table(self, table: Element, part: Any) -> Iterator[Block]:
        rows = [row for row in _within(table, "tr") if setting(row, "trPr/del") is None]
        cells = [list(_within(row, "tc")) for row in rows]
        if all(len(row) < 2 for row in cells):
            # One column is a frame around ordinary text.
            yield from self.blocks((cell for row in cells for cell in row), part)
            return
        grid: list[list[str | None]] = []
        after: list[Block] = []
        for row, its_cells in zip(rows, cells, strict=True):
            texts: list[str | None] = [""] * _columns(row, "trPr/gridBefore", 0)
            for cell in its_cells:
                own: list[Block] = []
                for block in self.blocks(cell, part):
                    (after if block.alone or isinstance(block, _Aside) else own).append(block)
                text: str | None = "\n".join(block.text for block in own)
                if grid and setting(cell, "tcPr/vMerge") in ("", "continue"):
                    text = next(iter(grid[-1][len(texts) :]), "")
                texts += [text, *[None] * (_columns(cell, "tcPr/gridSpan", 1) - 1)]
            grid.append(texts)
        yield from table_blocks(grid, headed=_is_headed(rows[0], cells))
        yield from after


def _related(part: Any, *kinds: str) -> list[Any]:
    links = [link for link in part.rels.values() if not link.is_external]
    return [link.target_part for link in links if link.reltype.endswith(kinds)]


def _root(part: Any, kind: str) -> Element | None:
    return next((parse(each.blob) for each in _related(part, f"/{kind}")), None)


def _is_seen(element: Element) -> bool:
    """An unfilled content control shows only its prompt."""
    is_prompt = element.tag == f"{W}sdt" and setting(element, "sdtPr/showingPlcHdr") is not None
    # A whole cell is kept even so, or the cells after it would slip under the wrong headers.
    is_prompt = is_prompt and element.getparent().tag != f"{W}tr"
    return isinstance(element.tag, str) and element.tag not in _UNSEEN and not is_prompt


def _within(elements: Iterable[Element], *names: str) -> Iterator[Element]:
    """Those of these names, also from inside content controls and other wrappers."""
    for element in filter(_is_seen, elements):
        if element.tag.removeprefix(W) in names:
            yield element
        else:
            yield from _within(element, *names)


def _is_headed(first: Element, cells: list[list[Element]]) -> bool | None:
    """What the formatting says of the first row, if anything."""
    top, *rest = [[_is_bold(cell) for cell in row] for row in cells[:3]]
    if _is_on(first, "trPr/tblHeader") or (all(top) and not all(map(all, rest))):
        return True
    is_form = all(row == [True, False] for row in (top, *rest))
    return False if is_form else None


def _is_bold(cell: Element) -> bool:
    return _is_on(cell.find(f".//{W}r"), "rPr/b")


def _is_on(element: Element | None, path: str) -> bool:
    return setting(element, path) not in (None, "0", "false", "off")


def _columns(element: Element, path: str, default: int) -> int:
    return min(whole_number(setting(element, path), default), _MOST_COLUMNS)


def _follow_field(element: Element, found: _Found) -> None:
    """A field is a code, then the result that is shown. Either may hold other fields."""
    step = element.get(f"{W}fldCharType")
    if step == "begin":
        found.fields.append(_Field())
    elif found.fields and step == "separate":
        found.fields[-1].has_result = True
    elif found.fields and step == "end":
        found.links += _FIELD_LINK.findall(found.fields.pop().code)
    elif found.fields:
        found.fields[-1].code += element.text or ""


def _join_lists(blocks: Iterable[Block]) -> Iterator[Block]:
    for are_items, run in groupby(blocks, key=lambda block: isinstance(block, _Item)):
        held = list(run)
        yield from [Block("\n".join(item.text for item in held))] if are_items else held
