"""The commands that run the server, whole or in parts, and fetch what it needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from config.server.entering import DataDir, one_line_errors

if TYPE_CHECKING:
    from config.folder import DataFolder

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]
Processes = Annotated[int, typer.Option(min=1, max=64, help="Web processes, on the one port.")]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8700,
    processes: Processes = 1,
    data_dir: DataDir = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Fill a sample account, and print a link to it.")
    ] = False,
    while_needed: Annotated[bool, typer.Option("--while-needed", hidden=True)] = False,
) -> None:
    """Run the database, Redis, the web server, the workers and beat, until stopped."""
    with _until_stopped(data_dir) as folder:
        from config.server.serve import serve

        place = host.strip("[]")
        serve(
            folder, host=place, port=port, processes=processes, demo=demo, while_needed=while_needed
        )


def web(
    host: Host = "127.0.0.1", port: Port = 8700, processes: Processes = 1, data_dir: DataDir = None
) -> None:
    """Run the web server alone, until stopped."""
    with _until_stopped(data_dir) as folder:
        from config.server.serve import serve_web

        serve_web(folder, host=host.strip("[]"), port=port, processes=processes)


def worker(
    only: Annotated[
        Literal["jobs", "upkeep"] | None,
        typer.Option(help="Jobs are ingests, imports, exports and consolidation. Default: both."),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Run one more background worker, until stopped."""
    with _until_stopped(data_dir) as folder:
        from config.celery import QUEUES
        from config.server.serve import work

        roles = [role for role, queue in QUEUES.items() if only in (None, queue)]
        work(folder, roles, name="A Fernery worker")


def beat(data_dir: DataDir = None) -> None:
    """Run the clock that starts periodic work, until stopped. An installation needs one."""
    with _until_stopped(data_dir) as folder:
        from config.server.serve import work

        work(folder, ["beat"], name="Fernery's beat")


def embedder(host: Host = "127.0.0.1", port: Port = 8701, data_dir: DataDir = None) -> None:
    """Run the embedder for every process that has its address in FERNERY_EMBEDDER_URL."""
    with _until_stopped(data_dir):
        from config.server.embedder import share

        share(host=host.strip("[]"), port=port)


def download(
    programs: Annotated[bool, typer.Option(help="PostgreSQL, pgvector and Valkey.")] = True,
    embedder: Annotated[bool, typer.Option(help="The one in FERNERY_EMBEDDER.")] = True,
    reranker: Annotated[bool, typer.Option(help="The one in FERNERY_RERANKER.")] = False,
    whisper: Annotated[bool, typer.Option(help="The one in FERNERY_WHISPER.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Fetch now what would be fetched on first use, and print the folders that hold it."""
    with one_line_errors():
        from config.server import binaries, startup
        from config.server.embedder import fetch_models

        if programs:
            binaries.binary("postgres")
            print(binaries.location().parent)
        if embedder or reranker or whisper:
            startup.choose_folder(data_dir)
            print(fetch_models(embedder=embedder, reranker=reranker, whisper=whisper))


@contextmanager
def _until_stopped(data_dir: Path | None) -> Iterator["DataFolder"]:
    from config.server import supervisor

    supervisor.exit_on_signals()
    with one_line_errors():
        from config.server import startup

        yield startup.choose_folder(data_dir)
