"""`fernery chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from fernery.cli.options import ApiKey, AsJson, Url, or_stdin
from fernery.cli.output import plain, show_json, warn
from fernery.client import Client
from fernery.errors import Conflict, InvalidArgument, RateLimited, TooLarge

if TYPE_CHECKING:
    from fernery.chat import Conversation


def chat(
    agent: Annotated[str | None, Argument(help="Its name. An agent's own key needs none.")] = None,
    message: Annotated[
        str | None, Option("-m", "--message", help="Say this and end; - reads stdin.")
    ] = None,
    conversation: Annotated[str | None, Option(help="The id of one to go on with.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Talk to an agent. Ctrl-C stops a reply, and Ctrl-D ends. A pipe gives a message a line."""
    from fernery.chat import Conversation

    with Client(url, api_key) as client:
        name = agent or (client.resource("GET", "me")["agent"] or {}).get("id")
    if not name:
        raise typer.BadParameter("This key is not an agent's, so name one.", param_hint="AGENT")
    is_typed, went_well = message is None and sys.stdin.isatty(), True
    with Conversation(client.connection, name, conversation) as talk:
        for text in [or_stdin(message)] if message is not None else _lines(talk, is_typed):
            try:
                went_well &= _reply(talk, text, as_json)
            except KeyboardInterrupt:
                talk.stop()
                if not is_typed:
                    raise
                warn("\nStopped.")
            except (Conflict, InvalidArgument, RateLimited, TooLarge) as error:
                if not is_typed:
                    raise
                warn(error.message)
    if is_typed and talk.turn:
        warn(f"To go on later: fernery chat {name} --conversation {talk.uid}")
    raise typer.Exit(0 if went_well or is_typed else 1)


def _lines(talk: "Conversation", is_typed: bool) -> Iterator[str]:
    if not is_typed:
        yield from filter(str.strip, or_stdin("-").splitlines())
        return
    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` its editing keys and history)
    without = "" if talk.ready["model"] else " It has no language model, so it answers from memory."
    warn(f"Talking to {talk.ready['agent']['name']}.{without}")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield from filter(str.strip, [input("> ")])
    warn("")


def _reply(talk: "Conversation", text: str, as_json: bool) -> bool:
    """Whether it was finished. Only its words go to stdout."""
    is_open = False
    for piece in talk.say(text):
        if as_json:
            continue
        if piece.kind == "text":
            print(plain(piece.text), end="", flush=True)
        else:
            print(end="\n" * is_open, flush=True)
            typer.secho(plain(f"[{piece.text}]"), file=sys.stderr, dim=True)
        is_open = piece.kind == "text"
    print(end="\n" * is_open)
    assert talk.turn is not None
    if as_json:
        show_json({"conversation": talk.uid, **talk.turn})
    return bool(talk.turn["status"] == "done")
