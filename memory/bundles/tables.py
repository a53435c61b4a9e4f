"""Exports for other programs: JSON Lines and CSV."""

import codecs
import csv
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from memory.bundles.encoding import to_json
from memory.bundles.packing import earlier_sources
from memory.bundles.selection import Selection
from memory.reading.rows import memories_by_pk
from memory.shapes import MemoryData

_COLUMNS = [name for name in MemoryData.__annotations__ if name != "space"]
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_EXCEL_CELL_CHARS = 32_767


def shown(selection: Selection, pks: np.ndarray | None = None) -> Iterator[dict[str, Any]]:
    """The memories as the tools give them, less any paths."""
    for batch in selection.batches(pks, shown=True):
        memories, earlier = memories_by_pk(selection.scope, batch), earlier_sources(batch)
        yield from (selection.names.hide(memories[pk], *earlier[pk]) for pk in batch)


def write_lines(selection: Selection, file: IO[bytes]) -> None:
    for memory in shown(selection):
        file.write(to_json(memory) + b"\n")


def write_csv(selection: Selection, file: IO[bytes]) -> None:
    # Without the mark, Excel reads the file in the system's code page.
    file.write(codecs.BOM_UTF8)
    table = csv.writer(codecs.getwriter("utf-8")(file))
    table.writerow(_COLUMNS)
    for memory in shown(selection):
        memory["attachments"] = [each["name"] for each in memory["attachments"]]
        table.writerow(_cell(memory[name]) for name in _COLUMNS)
        if len(memory["text"]) > _EXCEL_CELL_CHARS:
            selection.warn(
                f"Some texts are longer than the {_EXCEL_CELL_CHARS:,} characters that Excel "
                "holds in a cell. They are whole in the file."
            )


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = ", ".join(value)
    if not isinstance(value, str):
        return "" if value in (None, {}) else to_json(value).decode()
    return f"'{value}" if _FORMULA.match(value) else value
