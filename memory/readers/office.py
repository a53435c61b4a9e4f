"""What Word and PowerPoint files share: the package, charts, SmartArt and equations."""

import posixpath
import re
from collections.abc import Iterator
from datetime import date, timedelta
from io import BytesIO
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from memory.readers.base import Document, Reading
from memory.readers.splitting import Block, row_text
from memory.readers.unpacking import open_zip

Element = Any
"""From lxml, or one of the libraries' classes built on it."""

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_D = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
_MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"

_STRICT_NAME = re.compile(rb"""(=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_MAIN_TYPE = re.compile(rb"application/vnd\.[\w.-]+\.main\+xml")
# How the parts of an equation are written on one line.
_MATH_FORMS = {
    f"{M}{name}": form
    for name, form in {"den": "/{}", "sup": "^{}", "sub": "_{}", "rad": "√{}", "num": "{}"}.items()
}
_DAY_ZERO = date(1899, 12, 30)
_STOCK_TITLE = re.compile(r"(powerpoint.\w+|\w+ (\w+ )?powerpoint|word document|slide 1)", re.I)


def plain_package(document: Document, reading: Reading, *, main_type: str) -> BytesIO:
    """A copy that python-docx and python-pptx can open, without the media that they would load.

    They refuse templates, slide shows, files with macros, strict files and links to lost parts.
    """
    copy = BytesIO()
    with open_zip(document, reading) as package, ZipFile(copy, "w") as plain:
        names = dict.fromkeys(package.namelist())
        for name in names:
            reading.progress(document, 0)
            data = package.read(name) if name.lower().endswith((".xml", ".rels")) else b""
            data = _STRICT_NAME.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", data)
            if name == "[Content_Types].xml":
                data = _MAIN_TYPE.sub(main_type.encode(), data)
            elif name.endswith(".rels") and data:
                data = _without_lost_parts(data, posixpath.dirname(name), names)
            plain.writestr(name, data)
    return copy


def parse(data: bytes) -> Element:
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True))
    return without_fallbacks(root)


def without_fallbacks(root: Element) -> Element:
    """Newer content is stored twice, the second time for older programs."""
    for both in list(root.iter(f"{_MC}AlternateContent")):
        for child in list(both[0] if len(both) else ()):
            both.addprevious(child)
        both.getparent().remove(both)
    return root


def own_title(title: str | None) -> str | None:
    """The title among a file's properties, unless it is what the program puts there."""
    title = (title or "").strip()
    return None if _STOCK_TITLE.fullmatch(title) else title or None


def link_target(part: Any, element: Element) -> str | None:
    link = part.rels.get(element.get(f"{R}id"))
    return link.target_ref if link is not None and link.is_external else None


def with_links(text: str, links: list[str]) -> str:
    """Addresses go after the paragraph, so that its sentences stay whole."""
    addresses = dict.fromkeys(link.removeprefix("mailto:") for link in links)
    hidden = [address for address in addresses if address.rstrip("/") not in text]
    return f"{text} ({', '.join(hidden)})" if hidden and text else text


def math_text(element: Element) -> str:
    if element.tag == f"{M}t":
        return element.text or ""
    text = "".join(map(math_text, element))
    if element.tag == f"{M}d":
        return f"({text})"
    if element.tag == f"{M}nary":
        sign = element.find(f"{M}naryPr/{M}chr")
        return ("∫" if sign is None else sign.get(f"{M}val", "")) + text
    if text and (form := _MATH_FORMS.get(element.tag)):
        return form.format(text if text.isalnum() else f"({text})")
    return text


def graphic_blocks(element: Element, part: Any) -> Iterator[Block]:
    """The words of the charts and SmartArt in an element, which lie in parts of their own."""
    for found in element.iter(f"{_C}chart", f"{_D}relIds"):
        link = part.rels.get(found.get(f"{R}id") or found.get(f"{R}dm"))
        if link is None or link.is_external:
            continue
        root = parse(link.target_part.blob)
        if found.tag == f"{_C}chart":
            yield from _chart_blocks(root)
        else:
            yield Block("\n".join(_lines(root)))


def _without_lost_parts(data: bytes, folder: str, names: dict[str, None]) -> bytes:
    links = parse(data)
    for link in list(links):
        target = posixpath.join("/", posixpath.dirname(folder), link.get("Target", ""))
        name = posixpath.normpath(target).lstrip("/")
        is_there = name in names or unquote(name) in names or link.get("TargetMode") == "External"
        if not is_there and not link.get("Type", "").endswith(("/slide", "/officeDocument")):
            links.remove(link)
    return etree.tostring(links)


def _lines(element: Element) -> Iterator[str]:
    for paragraph in element.iter(f"{A}p"):
        pieces = (each.text or " " for each in paragraph.iter(f"{A}t", f"{A}br"))
        if line := "".join(pieces).strip():
            yield line


def _chart_blocks(chart: Element) -> Iterator[Block]:
    """Its titles, then a line for each category, from the values that the chart remembers."""
    titles = [line for title in chart.iter(f"{_C}title") for line in _lines(title)]
    rows: dict[tuple[int, str], list[tuple[str, str]]] = {}
    for series in chart.iter(f"{_C}ser"):
        name = series.findtext(f"{_C}tx//{_C}v") or ""
        categories = _points(series, "cat", "xVal")
        for at, value in _points(series, "val", "yVal").items():
            rows.setdefault((at, categories.get(at, "")), []).append((name, value))
    lines = [
        row_text(["", *(name for name, _ in pairs)], [category, *(value for _, value in pairs)])
        for (_, category), pairs in sorted(rows.items())
    ]
    if titles or lines:
        yield Block("\n".join([f"Chart: {', '.join(titles)}".strip(), *lines]), alone=True)


def _points(series: Element, *names: str) -> dict[int, str]:
    points: dict[int, str] = {}
    for holder in series.iterchildren(*(f"{_C}{name}" for name in names)):
        are_numbers = holder.find(f"{_C}numRef") is not None
        are_dates = "yy" in (holder.findtext(f".//{_C}formatCode") or "")
        for point in holder.iter(f"{_C}pt"):
            text = point.findtext(f"{_C}v") or ""
            if are_numbers:
                text = _number_text(text, is_date=are_dates)
            at = int(point.get("idx", 0))
            # Categories in levels come from the innermost out.
            points[at] = f"{text} {points.get(at, '')}".strip()
    return points


def _number_text(text: str, *, is_date: bool) -> str:
    try:
        return str(_DAY_ZERO + timedelta(float(text))) if is_date else f"{float(text):.15g}"
    except (ValueError, OverflowError):
        return text
