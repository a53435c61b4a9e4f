"""Prints what the server sent: anyone's text, so never read as markup or control codes.

Each stream is named, since Typer would otherwise write past a progress bar's stand-in for it.
"""

import json
import re
import sys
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


def show_json(data: dict[str, Any]) -> None:
    typer.echo(plain(json.dumps(data, ensure_ascii=False, indent=2)), file=sys.stdout)
