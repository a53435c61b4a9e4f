"""The `fernery` command.

Another distribution adds commands with an entry point in the group `fernery.commands`: a function
that takes the Typer app. The server's commands arrive this way.
"""

import sys
from importlib.metadata import entry_points
from typing import Annotated

import typer

from fernery import __version__
from fernery.cli import exporting, ingesting, mcp, memories, skills
from fernery.cli.output import plain
from fernery.errors import FerneryError


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fernery {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Long-term memory for AI agents."""


def build() -> typer.Typer:
    app = typer.Typer(
        callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    commands = (memories.add, memories.recall, ingesting.ingest, exporting.export)
    for command in (*commands, ingesting.import_, mcp.mcp):
        app.command(command.__name__.rstrip("_"), rich_help_panel="Client")(command)
    app.add_typer(skills.app, name="skills", rich_help_panel="Client")
    for extension in entry_points(group="fernery.commands"):
        extension.load()(app)
    return app


def main() -> None:
    try:
        build()(prog_name="fernery")
    except FerneryError as error:
        sys.exit(f"fernery: {plain(error.message)}")
