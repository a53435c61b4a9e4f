"""`fernery compress`, `hook`, `code` and `companion`."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from fernery.cli.output import counted, show
from fernery.errors import NotConfigured
from fernery.files import state_folder, swap_in

Local = Annotated[bool, Option("--local", help="Use the local memory.")]
DataDir = Annotated[Path | None, Option(help="Use the local memory of this folder.")]


def compress(
    command: Annotated[str, Option(help="What printed it. Default: judged by its shape.")] = "",
    fill: Annotated[float, Option(min=0, max=1, help="How full the context is.")] = 0,
    session: Annotated[
        str | None, Option(help="Any name. A command repeated under it shows what differs.")
    ] = None,
) -> None:
    """Shorten the output on stdin for a model. Errors stay, and the whole is kept in a file."""
    from fernery.companion.repository import digest
    from fernery.compression import originals
    from fernery.compression.shrinking import shrink

    data = sys.stdin.buffer.read()
    is_wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    text = (
        data.decode("utf-16", "replace") if is_wide else data.decode("utf-8-sig", "surrogateescape")
    )
    # Without a place for the original, nothing may be left out.
    with suppress(OSError):
        place, previous = str(originals.place_for(text)), None
        if session:
            last = state_folder() / "sessions" / digest(f"{session} {Path.cwd()} {command}")
            previous = originals.read(last.read_text()) if last.exists() else None
            swap_in(last, place.encode())
        shrunk = shrink(text, command=command, fill=fill, previous=previous, original=place)
        if shrunk or session:
            originals.keep(text)
            originals.prune()
        data = shrunk.text.encode(errors="surrogateescape") if shrunk else data
    sys.stdout.buffer.write(data)


def hook(local: Local = False, data_dir: DataDir = None) -> None:
    """Answer one of a coding agent's hooks, as JSON on stdin and stdout. `init` sets this up."""
    from fernery.companion.hook import run

    run(_words(local, data_dir))


def code(local: Local = False, data_dir: DataDir = None) -> None:
    """Serve this repository's code graph as MCP, on stdin and stdout. `init` sets this up."""
    from fernery.companion import repository, settings
    from fernery.companion.destination import from_arguments

    try:
        from fernery.companion.serving import serve
    except ImportError as error:
        raise NotConfigured(f"{error.name} is missing. Install fernery-client[code].") from None
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd()
    serve(repository.find(folder), from_arguments(_words(local, data_dir)), settings.load())


def companion() -> None:
    """Show this repository's collection, the companion's settings, and anything that is amiss."""
    from fernery.companion import faults, repository, settings

    show(f"Collection: {repository.find(Path.cwd()).collection}")
    show(f"Settings, from {settings.location()}:")
    for name, value in settings.load()._asdict().items():
        show(f"  {name} = {str(value).lower() if isinstance(value, bool) else value or 'none'}")
    servers = state_folder() / "servers"
    waiting = [each for box in ("captured", "ready") for each in servers.glob(f"*/{box}/[!.]*")]
    show(f"Waiting to be sent: {counted(len(waiting), 'event')}")
    for path in [*servers.glob("*/trouble"), *filter(Path.exists, [faults.location()])]:
        show(f"In {path}: {path.read_text(errors='replace').strip().splitlines()[-1]}")


def _words(local: bool, data_dir: Path | None) -> list[str]:
    return ["--data-dir", str(data_dir)] if data_dir else ["--local"] * local
