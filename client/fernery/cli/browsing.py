"""`fernery ask`, `list`, `get`, `delete` and `stats`."""

from itertools import islice
from typing import Annotated, Any

from typer import Argument, Exit, Option

from fernery.cli import filters
from fernery.cli.options import ApiKey, AsJson, Url, given, json_object, or_stdin
from fernery.cli.output import counted, show, show_json, show_table, warn
from fernery.client import Client
from fernery.errors import NotFound
from fernery.results import Result

_AT_ONCE = 1_000


def ask(
    question: Annotated[str, Argument(help="- reads stdin.")],
    collection: filters.Collection = None,
    as_of: filters.AsOf = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Answer a question from memory, with its sources. Exits 5 if memory does not know."""
    with Client(url, api_key) as client:
        result = client.answer(or_stdin(question), **given(collection=collection, as_of=as_of))
    _show(result, as_json)
    if not result.data["known"]:
        raise Exit(NotFound.exit_status)


def list_(
    limit: Annotated[int, Option("-n", "--limit", min=0, help="0 lists all.")] = 20,
    status: Annotated[str | None, Option(help="current (default), superseded, or all.")] = None,
    collection: filters.Collection = None,
    type: filters.Types = None,
    kind: filters.Kinds = None,
    tag: filters.Tags = None,
    source: filters.Source = None,
    author: filters.Author = None,
    thread: filters.Thread = None,
    since: filters.Since = None,
    until: filters.Until = None,
    where: filters.Where = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """List memories, newest first."""
    arguments = given(status=status, collection=collection, types=type, kinds=kind, tags=tag)
    arguments |= given(source=source, author=author, thread=thread, since=since, until=until)
    arguments |= given(where=json_object(where, option="--where"))
    with Client(url, api_key) as client:
        every = client.memories(limit=min(limit or _AT_ONCE, _AT_ONCE), **arguments)
        items = list(islice(every, limit or None))
    if as_json:
        show_json({"items": items})
    elif items:
        rows = [(m["id"], m["at"][:10], m["collection"], m["text"]) for m in items]
        show_table(["Id", "Date", "Collection", "Text"], rows)
    else:
        warn("No memories.")


def get(
    id: Annotated[str, Argument(help="A memory's id.")],
    history: Annotated[bool, Option("--history", help="Show every version.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Show one memory in full."""
    with Client(url, api_key) as client:
        _show(client.history(id) if history else client.get(id), as_json)


def delete(
    ids: Annotated[list[str], Argument(help="Ids; - reads the first word of each line of stdin.")],
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Erase memories for good, with their earlier versions."""
    if ids == ["-"]:
        ids = [line.split()[0] for line in or_stdin("-").splitlines() if line.strip()]
    with Client(url, api_key) as client:
        batches = (ids[first : first + _AT_ONCE] for first in range(0, len(ids), _AT_ONCE))
        deleted = sum(client.delete(ids=batch).data["deleted"] for batch in batches)
    if as_json:
        show_json({"deleted": deleted})
    else:
        show(f"Erased {counted(deleted, 'memory', 'memories')}.")


def stats(as_json: AsJson = False, url: Url = None, api_key: ApiKey = None) -> None:
    """Count the memories of each collection."""
    with Client(url, api_key) as client:
        found = client.stats(diagnostics=False).data
    if as_json:
        show_json(found)
    else:
        show_table(
            ["Memories", "Collection"], [(n, name) for name, n in found["collections"].items()]
        )


def _show(result: Result[Any], as_json: bool) -> None:
    if as_json:
        show_json(result.data)
    else:
        show(result.text)
