"""Options that several commands share."""

import codecs
import json
import sys
from typing import Annotated, Any

import typer

from fernery.profiles import DEFAULT_URL

_PANEL = "Connection"

Url = Annotated[
    str | None,
    typer.Option(
        help=f"The server. Default: FERNERY_URL, else {DEFAULT_URL}.", rich_help_panel=_PANEL
    ),
]
ApiKey = Annotated[
    str | None, typer.Option(help="Default: FERNERY_API_KEY.", rich_help_panel=_PANEL)
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the tool's data as JSON.")]


def json_object(text: str | None, *, option: str) -> dict[str, Any] | None:
    if text is None:
        return None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise typer.BadParameter(
            'Give a JSON object, such as {"room": "attic"}.', param_hint=option
        )
    return value


def given(**arguments: Any) -> dict[str, Any]:
    """Leave out what was not set, so that the server's defaults hold."""
    return {name: value for name, value in arguments.items() if value not in (None, [])}


def or_stdin(text: str) -> str:
    """Stdin, in place of `-`."""
    if text != "-":
        return text
    if sys.stdin.isatty():
        typer.echo("Type the text, then Ctrl-D.", err=True)
    sent = sys.stdin.buffer.read()
    # Windows tools save UTF-16, and mark it.
    is_wide = sent.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return sent.decode("utf-16" if is_wide else "utf-8-sig").rstrip()
    except UnicodeDecodeError:
        raise typer.BadParameter("Stdin is not UTF-8 text.") from None
