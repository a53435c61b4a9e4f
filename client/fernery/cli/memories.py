"""`fernery add` and `fernery recall`."""

from textwrap import indent
from typing import Annotated, Any

from typer import Argument, Option

from fernery.cli import filters
from fernery.cli.options import ApiKey, AsJson, Url, given, json_object, or_stdin
from fernery.cli.output import show, show_json
from fernery.client import Client

MARGIN = "    "
ITEMS_SHOWN = 3
"""Of a list in an explanation; --json has them all."""

_NOTHING: tuple[object, ...] = (None, [], {})


def add(
    text: Annotated[str, Argument(help="What to remember; - reads stdin.")] = "-",
    type: Annotated[str | None, Option(help="semantic (default), episodic or procedural.")] = None,
    kind: Annotated[str | None, Option(help="Any word: note, email, lesson.")] = None,
    title: Annotated[str | None, Option(help="A short heading.")] = None,
    author: Annotated[str | None, Option(help="Who said it.")] = None,
    thread: Annotated[str | None, Option(help="The conversation it is part of.")] = None,
    source: Annotated[str | None, Option(help="Where it came from.")] = None,
    collection: Annotated[str | None, Option(help="The collection to put it in.")] = None,
    tag: Annotated[list[str] | None, Option(help="May be repeated.")] = None,
    metadata: Annotated[str | None, Option(help="A JSON object.")] = None,
    key: Annotated[str | None, Option(help="A name; the last memory under it is current.")] = None,
    external_id: Annotated[str | None, Option(help="Your own id; reusing it updates.")] = None,
    at: Annotated[str | None, Option(help="When it was said, in ISO 8601. Default: now.")] = None,
    ttl_days: Annotated[float | None, Option(help="Days until it expires.")] = None,
    redact: Annotated[bool, Option(help="Remove keys and passwords from the text.")] = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Store a memory."""
    arguments = given(
        type=type,
        kind=kind,
        title=title,
        author=author,
        thread=thread,
        source=source,
        collection=collection,
        tags=tag,
        metadata=json_object(metadata, option="--metadata"),
        key=key,
        external_id=external_id,
        at=at,
        ttl_days=ttl_days,
        redact=redact,
    )
    with Client(url, api_key) as client:
        result = client.call("memory_add", text=or_stdin(text), **arguments)
    if as_json:
        show_json(result.data)
    else:
        show(result.text)


def recall(
    query: Annotated[str, Argument(help="A question, or some words; - reads stdin.")],
    k: Annotated[int | None, Option("-k", "--k", help="The most hits to show.")] = None,
    explain: Annotated[bool, Option("--explain", help="Show how the hits were found.")] = False,
    rerank: Annotated[bool, Option("--rerank", help="Reorder with the reranker.")] = False,
    min_relevance: Annotated[float | None, Option(help="From 0 to 1; 0 keeps all.")] = None,
    collection: filters.Collection = None,
    type: filters.Types = None,
    kind: filters.Kinds = None,
    tag: filters.Tags = None,
    source: filters.Source = None,
    author: filters.Author = None,
    thread: filters.Thread = None,
    since: filters.Since = None,
    until: filters.Until = None,
    as_of: filters.AsOf = None,
    known_at: filters.KnownAt = None,
    where: filters.Where = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Find the memories that best answer a question."""
    arguments = given(
        k=k,
        explain=explain or None,
        rerank=rerank or None,
        min_relevance=min_relevance,
        collection=collection,
        types=type,
        kinds=kind,
        tags=tag,
        source=source,
        author=author,
        thread=thread,
        since=since,
        until=until,
        as_of=as_of,
        known_at=known_at,
        where=json_object(where, option="--where"),
    )
    with Client(url, api_key) as client:
        result = client.call("memory_recall", query=or_stdin(query), **arguments)
    if as_json:
        show_json(result.data)
        return
    for rank, hit in enumerate(result.data["hits"], 1):
        _show_hit(rank, hit)
    if not result.data["hits"]:
        show(result.text)
    _show_explanation(result.data.get("explain"))


def _show_hit(rank: int, hit: dict[str, Any]) -> None:
    show(f"{rank}.".ljust(len(MARGIN)) + indent(hit["match"], MARGIN).lstrip())
    about = [f"relevance {hit['relevance']:.2f}", hit["at"][:10], hit["author"], hit["collection"]]
    if hit["status"] != "current":
        about.append(hit["status"])
    if hit["evidence"] == "inferred":
        about.append("~inferred")
    show(MARGIN + "  ".join(filter(None, [*about, hit["id"]])), dim=True)
    for other in hit.get("conflicts", ()):
        show(f"{MARGIN}conflicts with {other['id']}: {' '.join(other['text'].split())}", dim=True)
    _show_explanation(hit.get("explain"), MARGIN)


def _show_explanation(explanation: dict[str, Any] | None, margin: str = "") -> None:
    """Shown by shape and not by name, since a newer server may explain more."""
    for name, value in (explanation or {}).items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            show(f"{margin}{name}:", dim=True)
            for item in value:
                show(f"{margin}{MARGIN}{_inline(item)}", dim=True)
        elif value not in _NOTHING:
            show(f"{margin}{name}: {_inline(value)}", dim=True)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(
            f"{name} {_inline(item)}" for name, item in value.items() if item not in _NOTHING
        )
    if isinstance(value, list):
        return " ".join(map(_inline, value[:ITEMS_SHOWN])) + (" …" if value[ITEMS_SHOWN:] else "")
    return f"{value:.3g}" if isinstance(value, float) else str(value)
