"""`fernery export`."""

import base64
import shutil
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, Annotated, Any

from typer import Argument, BadParameter, Option

from fernery.cli import filters
from fernery.cli.options import ApiKey, AsJson, Url, given, json_object
from fernery.cli.output import show, show_json, warn
from fernery.cli.progress import Bars
from fernery.client import Client
from fernery.errors import FerneryError
from fernery.jobs import Jobs


class Format(StrEnum):
    bundle = "bundle"
    jsonl = "jsonl"
    csv = "csv"
    markdown = "markdown"


_BY_SUFFIX = {".jsonl": Format.jsonl, ".csv": Format.csv, ".zip": Format.markdown}


def export(
    file: Annotated[
        Path | None,
        Argument(help="Where to write; - is stdout. Default: a dated name.", allow_dash=True),
    ] = None,
    format: Annotated[
        Format | None, Option(help="Default: by FILE's extension, else bundle.")
    ] = None,
    media: Annotated[bool, Option("--media", help="Include the attachments' bytes.")] = False,
    status: Annotated[str | None, Option(help="Default: all for a bundle, else current.")] = None,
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
    """Write memories to a bundle, a JSON Lines or CSV file, or a Markdown folder."""
    suffix = file.suffix.lower() if file else ""
    format = format or _BY_SUFFIX.get(suffix, Format.bundle)
    to_stdout = str(file) == "-"
    unpacks = format == Format.markdown and suffix != ".zip" and not to_stdout
    if to_stdout and as_json:
        raise BadParameter("Stdout is taken by the export itself.", param_hint="--json")
    arguments = given(
        format=format,
        media=media or None,
        status=status,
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
    with Client(url, api_key, retries=0) as client, _writing(file):
        if file and unpacks:
            _check_is_empty(file)
        jobs = Jobs(client)
        with Bars(1) as bars:
            started = jobs.call("memory_export", wait=jobs.first_wait(), **arguments)
            job = jobs.follow(started, partial(bars.show, "Export"))
        for warning in job["warnings"]:
            warn(warning)
        if job["status"] != "done":
            raise FerneryError(job["error"] or f"The export was {job['status']}.", "failed")
        result = job["report"] | given(**job)
        if to_stdout:
            _write(client, result, sys.stdout.buffer)
            return
        path = _save(client, result, file, unpacks=unpacks)
    if as_json:
        show_json({name: job[name] for name in job if name != "data"} | {"path": str(path)})
    else:
        show(f"Wrote {path}")


@contextmanager
def _writing(file: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Cannot write {file or 'in this folder'}: {error.strerror or error}."
        raise FerneryError(message, "bad_input") from None


def _check_is_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FerneryError(f"{folder} is in use. Name a new or empty folder.", "bad_input")


def _write(client: Client, result: dict[str, Any], file: IO[bytes]) -> None:
    if "data" in result:
        file.write(base64.b64decode(result["data"]))
    else:
        client.download(result["url"], file)


def _save(client: Client, result: dict[str, Any], file: Path | None, *, unpacks: bool) -> Path:
    """The file or folder appears whole or not at all."""
    # Read as a Windows path, a name loses its folders whichever way their slashes lean.
    name = PureWindowsPath(result["filename"]).name.lstrip(".")
    if unpacks:
        path = file or Path(name.removesuffix(".zip"))
        _check_is_empty(path)
    else:
        path = file if file and not file.is_dir() else (file or Path()) / name
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with path.open("wb") as stream:
                _write(client, result, stream)
            return path
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".fernery-") as scratch:
        made = Path(scratch, "download")
        made.touch(0o600)
        with made.open("wb") as stream:
            _write(client, result, stream)
        if not unpacks:
            made.replace(target)
        elif target.is_dir():  # it may be someone's working folder, so it is filled in place
            for child in _unpack(made).iterdir():
                shutil.move(child, target)
        else:
            _unpack(made).replace(target)
    return path


def _unpack(archive: Path) -> Path:
    folder = archive.with_name("folder")
    folder.mkdir(0o700)
    try:
        with zipfile.ZipFile(archive) as zipped:
            # It drops ".." and leading slashes from names, and makes no links.
            zipped.extractall(folder)
    except zipfile.BadZipFile:
        raise FerneryError("The export arrived damaged. Run it again.", "bad_reply") from None
    return folder
