"""What the server's commands share. Django is imported only once one of them runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from config.server.console import StartError, one_line, say

DataDir = Annotated[
    Path | None,
    typer.Option(help="The data folder. Default: FERNERY_DATA_DIR, else your user data folder."),
]


@contextmanager
def with_django(data_dir: Path | None, *, migrate: bool = True) -> Iterator[None]:
    from config.server import startup

    with one_line_errors(), startup.opened(startup.choose_folder(data_dir), migrate=migrate):
        yield


@contextmanager
def one_line_errors() -> Iterator[None]:
    from django.core.exceptions import ImproperlyConfigured

    from core.errors import FerneryError

    try:
        yield
    except (StartError, ImproperlyConfigured, FerneryError) as error:
        say(f"fernery: {one_line(error)}")
        raise typer.Exit(1) from None
