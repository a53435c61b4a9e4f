"""PowerPoint presentations: each slide is a page, with its notes and comments."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from lxml import etree
from pptx import Presentation
from pptx.exc import InvalidXmlError
from pptx.opc.constants import CONTENT_TYPE
from pptx.shapes.group import GroupShape

from memory.readers.base import Document, Reading, Record
from memory.readers.office import (
    A,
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
from memory.readers.tables import Cells, table_blocks

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_TITLES = ("title", "ctrTitle")
_MARGINS = ("ftr", "hdr")
_AUTOMATIC = ("sldNum", "dt")
_TITLE_CHARS = 150
_ON = ("1", "true")
# People ask for "the second slide" as well as for "slide 2".
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]


class _Placed(NamedTuple):
    spans: tuple[tuple[int, int], tuple[int, int]]
    """From top to bottom, and from left to right."""
    blocks: list[Block]


def read(document: Document, reading: Reading) -> Iterator[Record]:
    main_type = CONTENT_TYPE.PML_PRESENTATION_MAIN
    deck = Presentation(plain_package(document, reading, main_type=main_type))
    slides = [_tidied(slide) for slide in deck.slides]
    # A deck often keeps the stated title of the one that it was copied from.
    cover = _title(slides[0], "ctrTitle") if slides else ""
    name = cover[:_TITLE_CHARS] or own_title(deck.core_properties.title) or document.stem
    margins: set[str] = set()
    for number, slide in enumerate(slides, 1):
        reading.progress(document, number / len(slides))
        hidden = {"hidden": True} if slide.element.get("show") in ("0", "false") else {}
        like = Record(text="", title=name, page=number, metadata=hidden)
        title = _title(slide, *_TITLES)
        blocks = _shape_blocks(slide.shapes, slide.part, margins)
        if len(title) > _TITLE_CHARS or not blocks:
            blocks.insert(0, Block(title))
        place = f"{number} ({_ORDINALS[number - 1]})" if number <= len(_ORDINALS) else number
        suffix = f": {title}" if 0 < len(title) <= _TITLE_CHARS and title != name else ""
        for heading, held in (
            ("Slide", blocks),
            ("Speaker notes of slide", _notes(slide)),
            ("Comments on slide", _comments(slide)),
        ):
            yield from split_blocks(
                held, replace(like, title=f"{name} › {heading} {place}{suffix}")
            )


def _tidied(slide: Any) -> Any:
    """python-pptx skips shapes that have a fallback, and fails on ink."""
    etree.strip_elements(without_fallbacks(slide.element), f"{_P}contentPart")
    return slide


def _role(shape: Any) -> str | None:
    """The kind of placeholder that it fills, if any."""
    found = shape.element.find(f"*/{_P}nvPr/{_P}ph")
    return None if found is None else found.get("type", "body")


def _title(slide: Any, *roles: str) -> str:
    shapes = [shape for shape in slide.shapes if _role(shape) in roles]
    return " ".join(" ".join(_text(shape.element, slide.part) for shape in shapes).split())


def _notes(slide: Any) -> list[Block]:
    if not slide.has_notes_slide:
        return []
    notes = _tidied(slide.notes_slide)
    shapes = [shape for shape in notes.shapes if _role(shape) not in _MARGINS]
    return _shape_blocks(shapes, notes.part, set())


def _comments(slide: Any) -> list[Block]:
    links = [link for link in slide.part.rels.values() if link.reltype.endswith("/comments")]
    return [
        Block(each.text or "" if each.tag == f"{_P}text" else _text(each, slide.part))
        for link in links
        for each in parse(link.target_part.blob).iter(f"{_P}text", "{*}txBody")
    ]


def _shape_blocks(shapes: Iterable[Any], part: Any, margins: set[str]) -> list[Block]:
    """`margins` are the footers given so far: each is given once."""
    placed = []
    for shape in shapes:
        if (role := _role(shape)) in (*_TITLES, *_AUTOMATIC):
            continue
        if isinstance(shape, GroupShape):
            blocks = _shape_blocks(shape.shapes, part, margins)
        elif (table := shape.element.find(f".//{A}tbl")) is not None:
            blocks = list(table_blocks(_grid(table, part)))
        else:
            text = _text(shape.element, part)
            if role in _MARGINS:
                text = "" if text in margins else text
                margins.add(text)
            blocks = [Block(text), *graphic_blocks(shape.element, part)]
        if blocks := [block for block in blocks if block.text]:
            placed.append(_Placed(_spans(shape), blocks))
    return [block for each in _in_reading_order(placed) for block in each.blocks]


def _spans(shape: Any) -> tuple[tuple[int, int], tuple[int, int]]:
    try:
        top, left = shape.top or 0, shape.left or 0
        return (top, top + (shape.height or 0)), (left, left + (shape.width or 0))
    except (InvalidXmlError, KeyError, ValueError):
        # Other programs write fractions, no place at all, or placeholders that no layout has.
        return (0, 0), (0, 0)


def _in_reading_order(placed: list[_Placed]) -> Iterator[_Placed]:
    """Part the shapes at the widest gap, across or down, until none is left."""
    waiting = [placed]
    while waiting:
        group = waiting.pop()
        widest, parts = -1, None
        for axis in (0, 1) if group else ():
            ordered = sorted(group, key=lambda each: each.spans[axis])
            end = ordered[0].spans[axis][1]
            for at, each in enumerate(ordered[1:], 1):
                if (gap := each.spans[axis][0] - end) > widest:
                    widest, parts = gap, (ordered, at)
                end = max(end, each.spans[axis][1])
        if parts:
            ordered, at = parts
            waiting += [ordered[at:], ordered[:at]]
        else:
            yield from sorted(group, key=lambda each: (each.spans[0][0], each.spans[1][0]))


def _grid(table: Element, part: Any) -> list[Cells]:
    grid: list[Cells] = []
    for row in table.iterchildren(f"{A}tr"):
        cells: list[str | None] = []
        for at, cell in enumerate(row.iterchildren(f"{A}tc")):
            if cell.get("hMerge") in _ON:
                cells.append(None)
            elif cell.get("vMerge") in _ON and grid and at < len(grid[-1]):
                cells.append(grid[-1][at])
            else:
                cells.append(_text(cell, part))
        grid.append(cells)
    return grid


def _text(element: Element, part: Any) -> str:
    lines = []
    for paragraph in element.iter(f"{A}p"):
        text = "".join(map(_piece, paragraph.iter(f"{A}t", f"{A}br", f"{M}oMath"))).strip()
        links = [link_target(part, each) for each in paragraph.iter(f"{A}hlinkClick")]
        lines.append(with_links(text, list(filter(None, links))))
    return "\n".join(filter(None, lines))


def _piece(element: Element) -> str:
    if element.tag == f"{M}oMath":
        return math_text(element)
    if element.getparent().get("type") == "slidenum":
        return ""
    return "\n" if element.tag == f"{A}br" else element.text or ""
