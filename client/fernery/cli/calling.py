"""`fernery call`."""

from typing import Annotated

from typer import Argument

from fernery.cli.options import ApiKey, AsJson, Url, json_object, or_stdin
from fernery.cli.output import show, show_json, show_table
from fernery.client import Client
from fernery.tools.effects import READS, WRITES


def _complete(incomplete: str) -> list[str]:
    return sorted(name for name in READS | WRITES if name.startswith(incomplete))


def call(
    tool: Annotated[
        str | None, Argument(help="Without one, this key's are listed.", autocompletion=_complete)
    ] = None,
    arguments: Annotated[str, Argument(help="A JSON object; - reads stdin.")] = "{}",
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Call any tool."""
    with Client(url, api_key) as client:
        if tool is not None:
            result = client.call(tool, **json_object(or_stdin(arguments), option="ARGUMENTS") or {})
            show_json(result.data) if as_json else show(result.text)
        elif as_json:
            show_json({"tools": [each._asdict() for each in client.tools()]})
        else:
            show_table(["Tool", "Does"], [(each.name, each.description) for each in client.tools()])
