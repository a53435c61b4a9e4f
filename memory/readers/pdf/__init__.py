"""PDF. PyMuPDF says where each line and rule lies; the structure is worked out from that.

PyMuPDF's own table finder and layout model are not used, so no model is loaded.
"""

import pickle
import re
from collections.abc import Iterator
from itertools import groupby
from tempfile import TemporaryFile

import pymupdf

from memory.readers import ocr
from memory.readers.base import Document, Reading, Record, Unreadable
from memory.readers.pdf.flow import Survey, read_blocks
from memory.readers.pdf.pages import Page, read_page, read_scan
from memory.readers.splitting import split_blocks

_TAIL_BYTES = 1024 * 1024
_DAMAGED = "it is damaged. Save or download it again."
_LOST_CONTENT = re.compile(r"zlib error|cannot load (object|page)|content stream is not a stream")
_MADE_UP_TITLE = re.compile(
    r"""^\W*(untitled.*|anonymous|unknown|unspecified|none|no\ title|title|about:blank
        |(document|presentation|slide|book|sheet|layout|print|scan|image)[\s\d_-]*
        |powerpoint.presentation|scanned\ document)\W*$
    |^microsoft\ \w+\ -\ |\.(pdf|docx?|rtf|txt|odt|pptx?|xlsx?|dvi|tex|e?ps|indd|qx[dp]|html?)$
    |^([a-z]:\\|/|\w+://)|^\S*(_|\d{4})\S*$|^[\W\d]*$|\ufffd""",
    re.IGNORECASE | re.VERBOSE,
)


def read(document: Document, reading: Reading) -> Iterator[Record]:
    # Headers and headings show only against the whole file, so pages wait on disk for a survey.
    with _open(document) as pdf, TemporaryFile(dir=reading.folder) as spool:
        survey, count = Survey(pdf.get_toc()), pdf.page_count
        for page in _pages(pdf, document, reading):
            survey.add(page)
            pickle.dump(page, spool)
        spool.seek(0)

        def again() -> Iterator[Page]:
            for index in range(count):
                reading.progress(document, 0.5 + index / count / 2)
                yield pickle.load(spool)

        title = " ".join((pdf.metadata or {}).get("title", "").split())
        like = Record(text="", title=document.stem if _MADE_UP_TITLE.search(title) else title)
        yield from split_blocks(read_blocks(again(), survey), like)


def _open(document: Document) -> pymupdf.Document:
    if not (size := document.path.stat().st_size):
        raise Unreadable("it is empty.")
    with document.path.open("rb") as file:
        file.seek(max(0, size - _TAIL_BYTES))
        *before, after = re.split(rb"startxref|%%EOF", file.read())
    # MuPDF would rebuild what is left of such a file and say nothing of the rest.
    if not before or re.search(rb"\d \d+ obj", after):
        raise Unreadable("it is cut off before its end. Save or download it again.")
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        pdf = pymupdf.open(document.path, filetype="pdf")
    except pymupdf.FileDataError:
        if "encryption handler" in pymupdf.TOOLS.mupdf_warnings():
            raise Unreadable("it is locked by DRM or a certificate. Use an open copy.") from None
        raise Unreadable(_DAMAGED) from None
    if pdf.needs_pass:
        pdf.close()
        raise Unreadable("it is locked with a password. Save a copy without one.")
    return pdf


def _pages(pdf: pymupdf.Document, document: Document, reading: Reading) -> Iterator[Page]:
    scans, damaged, has_text = [], [], False
    for index in range(count := pdf.page_count):
        reading.progress(document, index / count / 2)
        pymupdf.TOOLS.reset_mupdf_warnings()
        try:
            page = read_page(pdf[index])
        except (pymupdf.mupdf.FzErrorBase, RuntimeError, IndexError) as error:
            raise Unreadable(_DAMAGED) from error
        if _LOST_CONTENT.search(pymupdf.TOOLS.mupdf_warnings()):
            damaged.append(page.number)
        if page.is_scan and ocr.available():
            page.scanned = read_scan(pdf[index], page, reading)
        elif page.is_scan:
            scans.append(page.number)
        has_text = has_text or bool(page.lines or page.notes or page.scanned)
        if index % 50 == 49:
            pymupdf.TOOLS.store_shrink(100)  # MuPDF would keep 256 MB of fonts and pictures.
        yield page
    if not has_text and (damaged or not count):
        raise Unreadable(_DAMAGED)
    if not has_text and scans:
        raise Unreadable("it has no text, only pictures of pages. Install Tesseract to read scans.")
    if not has_text:
        raise Unreadable("it has no text.")
    if scans:
        reading.warn(
            f"{document.name} has no text layer on {_listed(scans)}. "
            "Install Tesseract to read scans."
        )
    if damaged:
        reading.warn(f"{document.name} is damaged on {_listed(damaged)}, so text may be missing.")


def _listed(pages: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])]
    named = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {named}" if pages[1:] else f"page {named}"
