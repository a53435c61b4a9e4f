"""The export job. It writes from one snapshot, so after a break it starts again."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from django.db import connection, connections, transaction

from core.caller import Caller
from memory import sql
from memory.bundles.arguments import ExportArguments
from memory.bundles.packing import write_bundle
from memory.bundles.reach import READER, reader_of
from memory.bundles.results import download_url, wait_for_erasures
from memory.bundles.selection import Selection, chosen_pks, file_names, with_history
from memory.bundles.tables import write_csv, write_lines
from memory.bundles.vault import write_vault
from memory.jobs.files import RESULT
from memory.jobs.turn import Lost, Turn
from memory.reading.scope import scope_of


class Format(NamedTuple):
    write: Callable[[Selection, IO[bytes]], None]
    suffix: str
    media_type: str


FORMATS = {
    "bundle": Format(write_bundle, ".json.gz", "application/gzip"),
    "jsonl": Format(write_lines, ".jsonl", "application/x-ndjson"),
    "csv": Format(write_csv, ".csv", "text/csv; charset=utf-8"),
    "markdown": Format(write_vault, ".zip", "application/zip"),
}


def run_export(turn: Turn) -> None:
    job, path = turn.job, turn.folder / RESULT
    args = ExportArguments.model_validate({k: v for k, v in job.options.items() if k != READER})
    reader = reader_of(job)
    for space in reader.readable:
        wait_for_erasures(space.pk)
    with progress_aside(turn) as advance, sql.snapshot(), sql.free_plans(), path.open("wb") as file:
        selection = select(reader, args, advance, turn.warn)
        FORMATS[args.format].write(selection, file)
    job.report = {
        "format": args.format,
        "filename": job.name,
        "media_type": FORMATS[args.format].media_type,
        "count": len(selection.pks),
        "size": path.stat().st_size,
        "url": download_url(job),
    }
    job.reads = [space.pk for space in reader.shared]
    keep_result(turn, path)


@transaction.atomic
def keep_result(turn: Turn, path: Path) -> None:
    # Under this lock an erasure has either taken the job away, or will find its result.
    if not turn.row.select_for_update(no_key=True):
        raise Lost
    turn.check()
    turn.row.update(reads=turn.job.reads)
    turn.keep(RESULT, path)
    turn.save()


@contextmanager
def progress_aside(turn: Turn) -> Iterator[Callable[[float], None]]:
    """The snapshot cannot see that the job was cancelled since, so another connection looks."""
    advance = partial(turn.advance, "writing")
    if connection.in_atomic_block:
        yield advance
        return
    with ThreadPoolExecutor(1, "export-progress") as aside:
        try:
            yield lambda share: aside.submit(advance, share).result()
        finally:
            aside.submit(connections.close_all)


def select(
    reader: Caller,
    args: ExportArguments,
    advance: Callable[[float], None],
    warn: Callable[[str], None],
) -> Selection:
    scope = scope_of(reader, args)
    is_bundle = args.format == "bundle"
    status = args.status or ("all" if is_bundle and not args.as_of else "current")
    if status == "current":
        scope = scope.holding()
    elif status != "all":
        scope = scope.where(f"{scope.status} = %(status)s", status=status)
    is_whole = not (scope.conditions or scope.looks_back)
    pks = chosen_pks(scope)
    return Selection(
        scope=scope.unfiltered(),
        own_space=reader.space.pk,
        pks=with_history(scope, pks) if is_bundle and not is_whole else pks,
        is_whole=is_whole,
        names=file_names(scope),
        media=args.media,
        advance=advance,
        warn=warn,
    )
