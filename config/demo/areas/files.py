"""Sources: linked notes, a PDF, a spreadsheet and a picture."""

import csv
from html import escape
from io import BytesIO, StringIO
from typing import Any

import pymupdf
from PIL import Image, ImageDraw

from config.demo.sample import DATA, TAG, finish, read
from fernery import Client

_CAPTION = "A drawing of the lighthouse observatory on Tansy Holm, under the moon and stars."


def fill(client: Client) -> None:
    files = {note.name: note.read_bytes() for note in sorted((DATA / "notes").glob("*.md"))}
    files |= {"Power report.pdf": _report(), "Apple harvest.csv": _table()}
    started = [
        client.upload("memory_ingest", BytesIO(data), filename=name, tags=[TAG], wait=0)
        for name, data in files.items()
    ]
    name = "Observatory.png"
    options: dict[str, Any] = {"source": name, "caption": _CAPTION, "tags": [TAG], "wait": 0}
    started.append(client.upload("memory_add_image", BytesIO(_drawing()), filename=name, **options))
    for job in started:
        finish(client, job)


def _report() -> bytes:
    with pymupdf.open() as document:
        for heading, text in read("report").items():
            page = document.new_page()
            html = f"<h1>{escape(heading)}</h1><p>{escape(text)}</p>"
            page.insert_htmlbox(pymupdf.Rect(72, 72, 523, 770), html)
        return document.tobytes(no_new_id=True)


def _table() -> bytes:
    out = StringIO()
    csv.writer(out).writerows(read("apples"))
    return out.getvalue().encode()


def _drawing() -> bytes:
    image = Image.new("RGB", (1600, 1000), "#16233f")
    draw = ImageDraw.Draw(image)
    for star in range(1, 70):
        draw.circle((star * 617 % 1600, star * star * 37 % 640), 2 + star % 3, "#dfe7ff")
    draw.circle((1280, 220), 90, "#f6efd2")
    draw.circle((1320, 195), 82, "#16233f")
    draw.rectangle((0, 760, 1600, 1000), "#1f4a6b")
    draw.chord((120, 660, 1160, 1060), 180, 360, "#2f7350")
    draw.polygon([(560, 700), (720, 700), (695, 320), (585, 320)], "#f4f1ea")
    draw.polygon([(570, 550), (710, 550), (705, 470), (575, 470)], "#c4523f")
    draw.line((640, 290, 770, 190), "#e3b34f", 26)
    draw.chord((570, 250, 710, 390), 180, 360, "#aab6c8")
    out = BytesIO()
    # Drawn large and then halved, which smooths the edges.
    image.reduce(2).save(out, "PNG")
    return out.getvalue()
