"""Prints what the server sent: anyone's text, so never read as markup or control codes.

Each stream is named, since Typer would otherwise write past a progress bar's stand-in for it.
"""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import typer

# Control characters but tab and newline, the marks that reorder text, and halves of a pair.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Spell out, as JSON would, each character that a terminal would obey."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def show(text: str, *, dim: bool = False) -> None:
    typer.secho(plain(text.replace("\r\n", "\n")), file=sys.stdout, dim=dim or None)


def warn(text: str) -> None:
    typer.echo(plain(text), file=sys.stderr)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def show_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """For a terminal, the last column is cut to fit. For a pipe, rows are whole, between tabs."""
    cells = [[plain(" ".join(str(each).split())) for each in row] for row in rows]
    if not sys.stdout.isatty():
        sys.stdout.writelines("\t".join(row) + "\n" for row in cells)
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, header_style="dim", pad_edge=False, expand=True)
    for head in heads:
        is_last = head == heads[-1]
        table.add_column(
            head, no_wrap=True, max_width=None if is_last else 28, ratio=is_last or None
        )
    for row in cells:
        table.add_row(*map(Text, row))
    Console(file=sys.stdout).print(table)


def show_json(data: Mapping[str, Any]) -> None:
    typer.echo(plain(json.dumps(data, ensure_ascii=False, indent=2)), file=sys.stdout)
