"""From lines on pages to headings, paragraphs and table rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from memory.readers.pdf.columns import Rows, regions
from memory.readers.pdf.hyphens import Spelling
from memory.readers.pdf.margins import Margins
from memory.readers.pdf.pages import BULLET, Line, Page, commonest, letters
from memory.readers.pdf.tables import Headers, Table, aligned_tables, ruled_tables
from memory.readers.splitting import Block, row_text
from memory.text.sentences import split_sentences

_LARGER = 1.14
_HEADING_CHARS = 150
_BOLD_HEADING_CHARS = 80
_NARROWEST_PROSE = 7
_DEEPEST = 9
_LARGEST_TYPE = 200
_FINISHED = re.compile(r"[.!?:。！？][\"'”’)\]]*\d{0,2}$")
_CAPTION = re.compile(r"(Figure|Fig\.|Table) [\dIVX]+[.:]", re.IGNORECASE)
_NUMBERING = re.compile(r"^(\d+|[A-Z])(\.\d+)*\.? ")


class Survey:
    """What the document as a whole says about each of its pages."""

    def __init__(self, outline: list[Any]) -> None:
        self.margins = Margins()
        self.spelling = Spelling()
        self.sizes: Counter[float] = Counter()
        self.later_sizes: set[float] = set()
        self.outline = {(page, _name(title)): depth for depth, title, page in outline}

    def add(self, page: Page) -> None:
        self.margins.add(page)
        self.spelling.add("\n".join([page.scanned, *(line.text for line in page.lines)]))
        for line in page.lines:
            self.sizes[line.size] += len(line.text)
        self.later_sizes.update(line.size for line in page.lines if page.number > 1)

    def is_byline(self, line: Line) -> bool:
        """Authors and dates under a title are set large too, but in a size used nowhere else."""
        is_unique = bool(self.later_sizes) and line.size not in self.later_sizes
        return is_unique and not line.bold and line.size < max(self.sizes)


@dataclass(slots=True)
class _Piece:
    text: str
    page: int
    region: int = 0
    size: float = 0
    level: int = 0
    alone: bool = False
    is_aside: bool = False
    """A row, a caption or a note: a sentence may run on past it."""
    is_small: bool = False
    fills_line: bool = False
    """Its last line reaches the right edge, so it may go on in the next column."""


def read_blocks(pages: Iterable[Page], survey: Survey) -> Iterator[Block]:
    for piece in _mended(_pieces(pages, survey), survey.spelling):
        yield Block(piece.text.replace("\xad", ""), piece.level, piece.page, piece.alone)


def _pieces(pages: Iterable[Page], survey: Survey) -> Iterator[_Piece]:
    usual_size = commonest(survey.sizes.items(), 0)
    headers: Headers | None = None
    for page in pages:
        # Where small print makes up most of a file, a page of ordinary text is not all headings.
        sizes = Counter(n.size for n in page.lines if len(n.text) > _BOLD_HEADING_CHARS / 2)
        text_size = max([usual_size, *(size for size, count in sizes.items() if count > 3)])
        lines, ruled = ruled_tables(survey.margins.body(page, text_size), page)
        for region, rows in enumerate(regions(lines, page.across)):
            for index, part in enumerate(_parts(rows, ruled, page)):
                if isinstance(part, Table):
                    headers, read = part.read(survey.spelling.join, None if index else headers)
                    for names, cells in read:
                        # Rows with no headers mean little apart, so they stay together.
                        text = row_text(names, cells)
                        yield _Piece(text, page.number, is_aside=True, alone=any(names))
                    continue
                for piece in _paragraphs(part, page.number, text_size, survey):
                    piece.region, piece.is_small = region, piece.size < text_size - 0.5
                    headers = headers if piece.is_small else None
                    yield piece
        for paragraph in filter(None, page.scanned.split("\n\n")):
            if paragraph != str(page.number):
                yield _Piece(survey.spelling.join(paragraph.splitlines()), page.number)
        yield from (_Piece(note, page.number, is_aside=True) for note in page.notes)


def _parts(rows: Rows, ruled: dict[Line, Table], page: Page) -> Iterator[list[Line] | Table]:
    """A region's tables, and the runs of whole lines between them."""
    held: list[Line] = []
    for is_grid, group in groupby(rows, lambda row: any(line in ruled for line in row)):
        run = list(group)
        found = (
            [ruled.get(line) or [line] for row in run for line in row]
            if is_grid
            else aligned_tables(run, page.across)
        )
        for each in found:
            if isinstance(each, Table):
                yield from (held, each) if held else (each,)
                held = []
            else:
                held.append(_whole(each))
    if held:
        yield held


def _whole(row: list[Line]) -> Line:
    text = row[0].text
    for before, line in pairwise(row):
        text += " " * (abs(line.left - before.right) > 0.1 * line.size) + line.text
    main = max(row, key=lambda line: len(line.text))
    bold = all(line.bold for line in row)
    return main._replace(text=text, left=row[0].left, right=row[-1].right, bold=bold)


def _paragraphs(lines: list[Line], page: int, text_size: float, survey: Survey) -> Iterator[_Piece]:
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    steps = (round((b.y - a.y) / b.size, 1) for a, b in pairwise(lines) if b.text[0].islower())
    spacing = min(2.4, max(1.2, commonest(((step, 1) for step in steps), 1.3)))
    groups = [[lines[0]]]
    for above, line in pairwise(lines):
        is_short, is_finished = _is_short(above, line, right), _FINISHED.search(above.text)
        is_listed = any((page, _name(each.text)) in survey.outline for each in (above, line))
        if (
            line.y - above.y > 1.25 * spacing * line.size
            or (abs(line.size - above.size) > 1 and (is_short or not line.text[0].islower()))
            or ((line.bold != above.bold or is_listed) and (is_short or is_finished))
            or (line.left > above.left + line.size / 2 and is_finished and not line.mono)
        ):
            groups.append([])
        groups[-1].append(line)
    for group in groups:
        text, edge = group[0].text, max(line.right for line in group)
        # A quotation or an abstract has a margin of its own.
        edge = edge if edge > right - (right - left) / 5 else right
        for above, line in pairwise(group):
            is_item = BULLET.fullmatch(line.text.partition(" ")[0])
            is_new = _is_short(above, line, edge) and (line.mono or not line.text[0].islower())
            text = survey.spelling.attach(text, line.text, "\n" if is_item or is_new else " ")
        size = commonest(((line.size, len(line.text)) for line in group), 0)
        depth = survey.outline.get((page, _name(text)))
        is_byline = not depth and survey.is_byline(group[0])
        level = 0 if is_byline else _level(text, group, size / text_size, depth)
        fills_line = len(group) > 1 and group[-1].right > right - (right - left) / 8
        is_aside = bool(_CAPTION.match(text))
        yield _Piece(text, page, 0, size, level, is_aside=is_aside, fills_line=fills_line)


def _is_short(line: Line, below: Line, right: float) -> bool:
    """Whether the next word would have fitted on it, with room to spare."""
    if line.right - line.left < _NARROWEST_PROSE * line.size:
        return True
    return right - line.right > (len(below.text.partition(" ")[0]) * 0.6 + 2) * line.size


def _name(title: str) -> str:
    return letters(_NUMBERING.sub("", title)) or title


def _level(text: str, lines: list[Line], scale: float, depth: int | None) -> int:
    """Larger type ranks higher; in one size, the outline or the numbering decides."""
    if len(text) > _HEADING_CHARS or len(lines) > 3 or "…" in text or _CAPTION.match(text):
        return 0
    is_bold = all(line.bold for line in lines) and len(text) <= _BOLD_HEADING_CHARS
    is_plain = text[-1] not in ".,;" and sum(map(str.isalpha, text)) > max(1, len(text) / 2)
    is_sized = scale > (0.8 if text.isupper() or _NUMBERING.match(text) else 0.9)
    is_label = is_bold and is_sized and ": " not in text and not text[0].islower()
    if not depth and not (is_plain and (scale >= _LARGER or is_label)):
        return 0
    if numbering := _NUMBERING.match(text):
        depth = depth or len(numbering[0].strip(". ").split("."))
    rank = max(0, _LARGEST_TYPE - round(max(line.size for line in lines)))
    return rank * _DEEPEST + min(depth or _DEEPEST, _DEEPEST)


def _mended(pieces: Iterable[_Piece], spelling: Spelling) -> Iterator[_Piece]:
    """Give a paragraph back the end of its sentence, from the next column or page.

    Footnotes, captions and tables may stand between the two.
    """
    held: list[_Piece] = []
    for piece in pieces:
        if held and _goes_on(held[0], piece):
            first = held[0]
            ends = [stop for _, stop in split_sentences(piece.text) if piece.page != first.page]
            end = ends[0] if ends else len(piece.text)
            first.text = spelling.attach(first.text, piece.text[:end])
            first.region, first.fills_line = piece.region, piece.fills_line
            if not (rest := piece.text[end:].strip()):
                first.is_aside = piece.page != first.page  # It takes from one page at most.
                continue
            piece = replace(piece, text=rest)
        is_between = held and (piece.is_aside or piece.is_small > held[0].is_small)
        if not is_between or piece.level or held[0].level or piece.page > held[0].page + 1:
            yield from held
            held = []
        held.append(piece)
    yield from held


def _goes_on(first: _Piece, piece: _Piece) -> bool:
    if any(each.level or each.is_aside for each in (first, piece)):
        return False
    return (
        (first.page, first.region) != (piece.page, piece.region)
        and piece.page <= first.page + 1
        and abs(first.size - piece.size) <= 0.5
        and not _FINISHED.search(first.text[-10:])
        and not BULLET.fullmatch(piece.text.partition(" ")[0])
        and (piece.text[0].islower() or first.fills_line)
    )
