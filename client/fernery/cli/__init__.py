"""The `fernery` command.

Another distribution adds commands with an entry point in the group `fernery.commands`: a function
that takes the Typer app. The server's commands arrive this way.
"""

import os
import sys
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated

import typer

from fernery import __version__
from fernery.cli import (
    browsing,
    calling,
    chatting,
    companion,
    exporting,
    ingesting,
    initialising,
    mcp,
    memories,
    profiles,
    skills,
)
from fernery.cli.output import warn
from fernery.errors import FerneryError

_COMMANDS: dict[str, list[Callable[..., object]]] = {
    "Memory": [
        memories.add,
        memories.recall,
        browsing.ask,
        browsing.list_,
        browsing.get,
        browsing.delete,
        browsing.stats,
        ingesting.ingest,
        exporting.export,
        ingesting.import_,
        calling.call,
        chatting.chat,
    ],
    "Connecting": [initialising.init, mcp.mcp],
    "Coding agents": [companion.companion, companion.compress, companion.code, companion.hook],
}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fernery {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
    profile: Annotated[
        str | None,
        typer.Option(
            help="A saved server and key. Default: FERNERY_PROFILE.",
            autocompletion=profiles.complete,
        ),
    ] = None,
    config_dir: Annotated[
        Path | None, typer.Option(help="Where profiles are kept. Default: FERNERY_CONFIG_DIR.")
    ] = None,
) -> None:
    """Long-term memory for AI agents."""
    if config_dir:
        os.environ["FERNERY_CONFIG_DIR"] = str(config_dir)
    if profile:
        os.environ["FERNERY_PROFILE"] = profile


def build() -> typer.Typer:
    app = typer.Typer(callback=_root, no_args_is_help=True, pretty_exceptions_enable=False)
    for panel, commands in _COMMANDS.items():
        for command in commands:
            app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(command)
    app.add_typer(profiles.app, name="profile", rich_help_panel="Connecting")
    app.add_typer(skills.app, name="skills", rich_help_panel="Connecting")
    for extension in entry_points(group="fernery.commands"):
        extension.load()(app)
    return app


def main() -> None:
    try:
        build()(prog_name="fernery")
    except FerneryError as error:
        warn(f"fernery: {error.message}")
        sys.exit(error.exit_status)
