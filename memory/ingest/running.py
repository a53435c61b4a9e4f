"""An ingest job, stage by stage: fetch, read, load, summarise."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils import timezone

from core.errors import InvalidArgument
from core.uploads import Upload
from fernery.secrets import redact
from memory.ingest.arguments import shaping
from memory.ingest.identity import input_digest
from memory.ingest.loading import READING_SHARE, first_ids, load, take_back
from memory.ingest.preview import preview
from memory.ingest.reader_process import read_in_child
from memory.ingest.summaries import summarise
from memory.jobs.files import UPLOAD
from memory.jobs.running import is_last_word
from memory.jobs.turn import Cancelled, GaveWay, Lost, Turn
from memory.models import Source
from memory.readers.base import Unreadable
from memory.readers.spool import ATTACHED, RECORDS
from memory.rendering import redaction
from memory.web.obtaining import Found, obtain

if TYPE_CHECKING:
    from memory.readers.host import Input

POLL_MINUTES = {"feed": 60, "search": 24 * 60}
"""For those that were given no period."""


def run_ingest(turn: Turn) -> None:
    job = turn.job
    if not job.state.get("loaded"):
        try:
            _read_and_load(turn)
        except (Lost, GaveWay):
            raise
        except Exception as error:
            if isinstance(error, Cancelled) or is_last_word(job, error):
                take_back(turn)
            raise
    if job.source:
        job.report = {"format": job.source.format, "ids": first_ids(job.source)}
        if job.options.get("summarize"):
            summarise(turn, job.source)


def _read_and_load(turn: Turn) -> None:
    job = turn.job
    turn.check()
    if "read" not in job.state:
        inputs = _fetch(turn) if job.options.keys() & {"url", "search"} else [_uploaded(turn)]
        if not inputs or _is_unchanged(turn):
            assert job.source
            job.unchanged = job.source.pieces.exclude(memory=None).count()
            Source.objects.filter(pk=job.source.pk).update(**_source_values(turn, job.source))
            return
        _read(turn, inputs)
    for warning in job.state["read"]["warnings"]:
        turn.warn(warning)
    if job.options.pop("preview_chats", False) and job.state["read"]["is_chat"]:
        job.source, job.options["preview"] = None, True
        turn.row.update(source=None, options=job.options)
    if job.source:
        load(turn, job.source, _source_values(turn, job.source))
    else:
        job.report = {
            "format": job.state["read"]["format"],
            "preview": preview(turn.fetch(RECORDS)),
        }


def _uploaded(turn: Turn) -> "Input":
    job, path = turn.job, turn.fetch(UPLOAD)
    job.state |= {"sha256": job.options["sha256"], "size": path.stat().st_size}
    return {"path": str(path), "name": job.options["filename"]}


def _fetch(turn: Turn) -> list["Input"]:
    """Nothing, if the server says that nothing has changed."""
    job, source = turn.job, turn.job.source
    known = source if source and _stands_for(source, job.options) else None
    obtained = obtain(
        url=job.options.get("url"),
        search=job.options.get("search"),
        folder=turn.folder,
        etag=known.etag if known else "",
        last_modified=known.last_modified if known else "",
        keep=job.options.get("keep", False),
        tick=lambda: turn.advance("fetching", 0),
    )
    for warning in obtained.warnings:
        turn.warn(warning)
    if obtained.not_modified and known:
        return []
    paths = [found.document.path for found in obtained.documents]
    job.state |= {"etag": obtained.etag, "last_modified": obtained.last_modified}
    job.state |= {"sha256": "".join(map(_sha256, paths))}
    job.state |= {"size": sum(path.stat().st_size for path in paths)}
    if not paths and not source:
        raise InvalidArgument("The search found nothing.")
    return [_input(found) for found in obtained.documents]


def _stands_for(source: Source, options: dict[str, Any]) -> bool:
    """Whether the source already is what this job would make of the content it last had."""
    is_same = source.url == options.get("url") and source.options == shaping(options)
    return is_same and bool(source.digest or options.get("automatic"))


def _input(found: Found) -> "Input":
    document = found.document
    return {
        "path": str(document.path),
        "name": document.name,
        "url": document.url,
        "encoding": document.encoding,
        "title": found.title,
        "author": found.author,
        "at": found.at.isoformat() if found.at else None,
        "scope": found.scope,
    }


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return Upload(file).sha256


def _is_unchanged(turn: Turn) -> bool:
    job = turn.job
    return bool(job.source and job.source.digest == input_digest(job.state["sha256"], job.options))


def _read(turn: Turn, inputs: list["Input"]) -> None:
    job = turn.job
    options = job.options | {
        "model_dir": str(settings.MODEL_DIR),
        "whisper": settings.WHISPER,
        "ocr_languages": settings.OCR_LANGUAGES,
    }
    whole = READING_SHARE if job.source else 1

    def on_progress(share: float) -> None:
        turn.advance("reading", share * whole)
        turn.give_way(at_a_loss=True)

    try:
        outcome = read_in_child(
            {"folder": str(turn.folder), "inputs": inputs, "options": options}, on_progress
        )
        # A feed may have no entries yet. Anything else would wipe its source for nothing.
        if not outcome["count"] and not (outcome["format"] == "feed" and "url" in options):
            raise Unreadable(" ".join(["it holds no text.", *outcome["warnings"][:3]]))
    except Unreadable as problem:
        raise InvalidArgument(f"{job.name} cannot be read: {redact(str(problem))[0]}") from None
    for role in (RECORDS, ATTACHED):
        if role == RECORDS or (turn.folder / role).stat().st_size:
            turn.keep(role, turn.folder / role)
    warnings = [redact(each)[0] for each in outcome["warnings"][:200]]
    job.state["read"] = {
        "format": "search" if "search" in options else outcome["format"],
        "is_chat": outcome["has_messages"],
        "failed_parts": outcome["failed_parts"],
        "is_whole": not warnings,
        "warnings": warnings + redaction(outcome["redacted"]),
    }
    turn.save()


def _source_values(turn: Turn, source: Source) -> dict[str, Any]:
    """What the source's row becomes when the job has done its work."""
    state, options, now = turn.job.state, turn.job.options, timezone.now()
    values = {name: state[name] for name in ("size", "etag", "last_modified") if name in state}
    values |= {"url": options.get("url"), "query": options.get("search")}
    values |= {"options": shaping(options), "loaded_at": now}
    found = "search" if values["query"] else source.format
    if read := state.get("read"):
        found = read["format"]
        # What was read in part is read again next time: Tesseract may have been installed since.
        values["digest"] = input_digest(state["sha256"], options) if read["is_whole"] else ""
    is_new = source.loaded_at is None or not (source.url or source.query)
    if not (values["url"] or values["query"]):
        values |= {"poll_minutes": None, "poll_at": None, "etag": "", "last_modified": ""}
    elif is_new or "poll_minutes" in options:
        minutes = options.get("poll_minutes", POLL_MINUTES.get(found))
        values |= polling(minutes)
    source.format = values["format"] = found
    return values


def polling(minutes: int | None) -> dict[str, Any]:
    poll_at = timezone.now() + timedelta(minutes=minutes) if minutes else None
    return {"poll_minutes": minutes or None, "poll_at": poll_at}
