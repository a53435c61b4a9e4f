"""What lies on a page, turned so that most of its text runs from left to right."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pymupdf
from PIL import Image

from memory.readers import ocr
from memory.readers.base import Reading
from memory.readers.pdf.characters import clean, is_garbage, runs_leftward, spell

BULLET = re.compile(r"[•◦▪■●○‣·∙*–-]|\(?(\d{1,2}|[a-z]|[ivx]+)[.)]|\[\d+\]")
SLACK = 2.0
"""Points by which things may miss each other and still touch."""
_SCAN_DPI = 300
_STAMP_CHARS = 100
"""A scan may carry this much real text: a page number, a date, the scanner's name."""
_DRAWN_TEXT_STROKES = 200
_MOST_RULES = 400
"""More than a table has: a map or a chart."""
_BOLD_FONT = re.compile(r"Bold|Demi|Black|Heavy|-Medi\b|^(CM|SF)BX")


class Line(NamedTuple):
    """Text on one baseline, with no wide gap in it."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    mono: bool = False
    drawn: int = 0
    """Its place in the order in which the file draws the page."""


class Rule(NamedTuple):
    """A straight stroke: its y and its ends' x if it runs across, the reverse if it runs down."""

    at: float
    start: float
    stop: float


@dataclass(slots=True)
class Page:
    number: int
    height: float
    lines: list[Line] = field(default_factory=list)
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Text outside the flow: set at an angle, typed into a form, or in a comment."""
    is_scan: bool = False
    scanned: str = ""


def read_page(source: pymupdf.Page) -> Page:
    textpage = source.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP)
    found = {
        (block["number"], index): line | {"text": text}
        for block in textpage.extractDICT()["blocks"]
        for index, line in enumerate(block.get("lines", ()))
        if (text := "".join(span["text"] for span in line["spans"]).strip())
    }
    text = "".join(line["text"] for line in found.values())
    if is_garbled := is_garbage(text):
        found, text = {}, ""
    direction = commonest(((_way(line), len(line["text"])) for line in found.values()), (1, 0))
    turn = pymupdf.Matrix(direction[0], -direction[1], direction[1], direction[0], 0, 0)
    if runs_leftward(text):
        turn *= pymupdf.Matrix(-1, 1)
    sheet = pymupdf.Rect(0, 0, source.cropbox.width, source.cropbox.height) * turn
    turn *= pymupdf.Matrix(1, 0, 0, 1, -sheet.x0, -sheet.y0)

    page = Page(source.number + 1, sheet.height)
    drawings = source.get_cdrawings()
    page.across, page.down = _rules(drawings, turn)
    words: dict[tuple[int, int], list[Any]] = {}
    for word in textpage.extractWORDS() if page.down else ():
        words.setdefault(word[5:7], []).append(word)
    for key, each in found.items():
        if _way(each) != direction:
            page.notes.append(clean(each["text"]))
            continue
        for line in _parted(_line(each, turn), words.get(key, []), page.down, turn):
            _add(page.lines, line)
    _join_dropped_capitals(page.lines)
    page.notes = [note for note in ("\n".join(page.notes), *_notes(source, text)) if note.strip()]
    page.is_scan = is_garbled or _is_scan(source, text, drawings)
    return page


def read_scan(source: pymupdf.Page, page: Page, reading: Reading) -> str:
    """The paragraphs that Tesseract sees and the text layer lacks."""
    zoom = min(_SCAN_DPI / 72, (ocr.MOST_PIXELS / source.rect.get_area()) ** 0.5)
    picture = source.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), colorspace=pymupdf.csGRAY)
    image = Image.frombytes("L", (picture.width, picture.height), picture.samples)
    known = letters("".join(line.text for line in page.lines))
    seen = ocr.read_image(image, reading).split("\n\n")
    return "\n\n".join(paragraph for paragraph in seen if letters(paragraph) not in known)


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines that stand side by side, from the top left."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and line.y - rows[-1][0].y < 0.45 * max(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]


def commonest(weighted: Iterable[tuple[Any, int]], default: Any) -> Any:
    weights: Counter[Any] = Counter()
    for value, weight in weighted:
        weights[value] += weight
    return max(weights, key=weights.__getitem__, default=default)


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _way(line: dict[str, Any]) -> tuple[int, int]:
    """Rounded, since the text layer of a scan is a little askew."""
    x, y = line["dir"]
    if x < 0 and runs_leftward(line["text"]):
        x = -x
    return round(x), round(y)


def _moved(box: Sequence[float], turn: pymupdf.Matrix) -> tuple[float, float, float, float]:
    """What `Rect * Matrix` gives for a quarter turn, many times faster."""
    xs = [turn.a * x + turn.c * y + turn.e for x, y in (box[:2], box[2:4])]
    ys = [turn.b * x + turn.d * y + turn.f for x, y in (box[:2], box[2:4])]
    return min(xs), min(ys), max(xs), max(ys)


def _line(found: dict[str, Any], turn: pymupdf.Matrix) -> Line:
    spans = [span for span in found["spans"] if span["text"].strip()]
    main = max(spans, key=lambda span: len(span["text"]))
    left, top, right, bottom = _moved(found["bbox"], turn)
    return Line(
        spell(found["spans"]),
        left,
        right,
        (top + bottom) / 2 if found["wmode"] else _moved(main["origin"] * 2, turn)[1],
        max(1.0, round(main["size"] * 2) / 2),
        bold=all(_is_bold(span) for span in spans if span is main or span["text"][1:]),
        mono=all(span["flags"] & pymupdf.TEXT_FONT_MONOSPACED for span in spans),
    )


def _is_bold(span: dict[str, Any]) -> bool:
    return bool(span["flags"] & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT.search(span["font"]))


def _parted(line: Line, words: list[Any], down: list[Rule], turn: pymupdf.Matrix) -> list[Line]:
    """MuPDF joins the text of neighbouring cells when it lies close."""
    walls = [r.at for r in down if line.left < r.at < line.right and r.start < line.y < r.stop]
    if not walls or not words:
        return [line]
    cells: dict[int, Line] = {}
    for word in words:
        left, _, right, _ = _moved(word, turn)
        cell = sum(wall < left + SLACK for wall in walls)
        held = cells.get(cell) or line._replace(text="", left=left)
        cells[cell] = held._replace(text=clean(f"{held.text} {word[4]}"), right=right)
    return list(cells.values())


def _add(lines: list[Line], line: Line) -> None:
    """A bullet, a currency sign or a row of dots is one line with what follows it."""
    if lines and abs((last := lines[-1]).y - line.y) < line.size / 2 and last.left < line.left:
        gap = (line.left - last.right) / line.size
        is_marker = gap < 2 and last.text != "-" and BULLET.fullmatch(last.text)
        is_amount = last.text in ("$", "€", "£") and not any(map(str.isalpha, line.text))
        if is_marker or is_amount or "…" in (last.text[-1], line.text[:1]):
            line = line._replace(text=f"{last.text} {line.text}", left=lines.pop().left)
    if line.text:
        lines.append(line._replace(drawn=len(lines)))


def _join_dropped_capitals(lines: list[Line]) -> None:
    for capital in [n for n in lines if len(n.text) == 1 and n.text.isupper()]:
        beside = [
            line
            for line in lines
            if capital.size > 2 * line.size
            and abs(line.left - capital.right) < line.size
            and -line.size < capital.y - line.y < capital.size * 0.75
        ]
        if len(beside) > 1 and capital in lines:
            first = min(beside, key=lambda line: line.y)
            lines[lines.index(first)] = first._replace(text=capital.text + first.text)
            lines.remove(capital)


def _rules(drawings: list[Any], turn: pymupdf.Matrix) -> tuple[list[Rule], list[Rule]]:
    across, down = [], []
    for drawing in drawings:
        for kind, *points in drawing["items"]:
            if kind not in ("l", "re", "qu"):
                continue
            box = points[0] if kind == "re" else (*points[0], *points[1]) if kind == "l" else None
            left, top, right, bottom = _moved(box or (*points[0][0], *points[0][3]), turn)
            is_stroked = "s" in drawing["type"]
            if kind == "l" and not is_stroked and min(_sides(drawing["rect"])) > SLACK:
                continue  # The edge of a shaded area.
            if bottom - top <= SLACK:
                across.append(Rule(round(top), left, right))
            elif right - left <= SLACK:
                down.append(Rule(round(left), top, bottom))
            elif kind != "l" and is_stroked:
                across += [Rule(round(y), left, right) for y in (top, bottom)]
                down += [Rule(round(x), top, bottom) for x in (left, right)]
    return _joined(across), _joined(down)


def _sides(box: Sequence[float]) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def _joined(pieces: list[Rule]) -> list[Rule]:
    rules: list[Rule] = []
    for piece in sorted(pieces):
        if rules and rules[-1].at == piece.at and piece.start <= rules[-1].stop + SLACK:
            rules[-1] = rules[-1]._replace(stop=max(piece.stop, rules[-1].stop))
        else:
            rules.append(piece)
    rules = [rule for rule in rules if rule.stop - rule.start > 4 * SLACK]
    return rules if len(rules) <= _MOST_RULES else []


def _notes(source: pymupdf.Page, shown: str) -> Iterator[str]:
    fields = []
    for widget in source.widgets():
        value = widget.field_value
        value = ", ".join(map(str, value)) if isinstance(value, list | tuple) else value
        if value and value != "Off" and widget.field_type != pymupdf.PDF_WIDGET_TYPE_BUTTON:
            fields.append(f"{widget.field_label or widget.field_name}: {value}")
    yield "\n".join(fields)
    for annotation in source.annots():
        if letters(comment := annotation.info["content"]) not in letters(shown):
            yield "\n".join(comment.splitlines())


def _is_scan(source: pymupdf.Page, text: str, drawings: list[Any]) -> bool:
    if len(text) > _STAMP_CHARS:
        return False
    covered = sum(pymupdf.Rect(image["bbox"]).get_area() for image in source.get_image_info())
    if text:
        return covered > source.rect.get_area() / 2
    return covered > 0 or sum(len(each["items"]) for each in drawings) > _DRAWN_TEXT_STROKES
