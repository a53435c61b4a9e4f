"""The text that a draft is made from: an upload's, a source's or a topic's. Nothing is stored."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction

from core import limits
from core.caller import Caller
from core.errors import InvalidArgument
from fernery.secrets import redact
from memory.arguments import Filters
from memory.ingest.reader_process import read_in_child
from memory.ingest.sources import find_source
from memory.jobs.files import UPLOAD
from memory.jobs.turn import Lost, Turn
from memory.models import Collection, Memory
from memory.readers.base import Document, Unreadable
from memory.readers.spool import RECORDS, read_rows
from memory.reading.rows import select_memories
from memory.reading.scope import Scope, scope_of
from memory.recall.pipeline import recall
from memory.rendering import redaction
from skills.drafting.composing import cut
from skills.drafting.outline import Passage
from skills.models import Draft

READING_SHARE = 0.8
_RECALLED = 30
_BETWEEN_HEADINGS = " › "
_WARNINGS = 10


class Gathered(NamedTuple):
    title: str
    passages: list[Passage]


def gather(turn: Turn, draft: Draft) -> Gathered:
    turn.advance("transcribing" if draft.origin == Draft.Origin.RECORDING else "reading", 0)
    if UPLOAD in turn.job.files:
        return _upload(turn)
    caller, options = Caller(turn.job.space.ref), turn.job.options
    # Another owner's words must not come back as the person's own instructions.
    scope = scope_of(caller, Filters(topics=[options["topic"]] if "topic" in options else None))
    scope = scope.holding().where("m.origin IS NULL")
    if "source" in options:
        pieces = "m.id IN (SELECT memory_id FROM memory_piece WHERE source_id = %(drafted)s)"
        scope = scope.where(pieces, drafted=find_source(caller, options["source"]).pk)
    elif "topic" not in options:
        found = recall(scope, turn.job.name, k=_RECALLED)
        for warning in found["warnings"]:
            turn.warn(warning)
        uids = [hit["id"] for hit in found["hits"]]
        scope = scope.where("m.uid = ANY(%(recalled)s)", recalled=uids)
    rows = _memories(turn, draft, scope)
    if "source" in options:
        return _passages(turn, rows)
    return _passages(turn, (row | {"title": None} for row in rows))._replace(title=turn.job.name)


def _upload(turn: Turn) -> Gathered:
    name, stage = turn.job.name, turn.job.stage
    options = {
        "model_dir": str(settings.MODEL_DIR),
        "whisper": settings.WHISPER,
        "ocr_languages": settings.OCR_LANGUAGES,
    }
    try:
        outcome = read_in_child(
            {
                "folder": str(turn.folder),
                "inputs": [{"path": str(turn.fetch(UPLOAD)), "name": name}],
                "options": options,
            },
            lambda share: turn.advance(stage, share * READING_SHARE),
        )
        if not outcome["count"]:
            raise Unreadable(" ".join(["it holds no text.", *outcome["warnings"][:3]]))
    except Unreadable as problem:
        raise InvalidArgument(f"{name} cannot be read: {redact(str(problem))[0]}") from None
    for warning in outcome["warnings"][:_WARNINGS] + redaction(outcome["redacted"]):
        turn.warn(redact(warning)[0])
    return _passages(turn, (row["fields"] for row, _ in read_rows(turn.folder / RECORDS)))


def _memories(turn: Turn, draft: Draft, scope: Scope) -> list[dict[str, Any]]:
    """They are noted on the draft first, so that erasing one from now on erases the draft."""
    most = limits.DRAFT_MEMORIES
    rows = select_memories(scope, f"ORDER BY m.page, m.id LIMIT {most + 1}")
    if not rows:
        raise InvalidArgument(f"None of your own memories was found for “{turn.job.name}”.")
    if len(rows) > most:
        turn.warn(f"The source is too long. Only its first {most:,} memories were read.")
        rows.popitem()
    with transaction.atomic():
        held = Memory.objects.filter(pk__in=list(rows))
        holders = Collection.objects.filter(pk__in=held.values("collection")).order_by("name")
        list(holders.select_for_update(no_key=True))
        if held.count() < len(rows):
            raise InvalidArgument("Some of its memories were deleted while they were read.")
        if not Draft.objects.filter(pk=draft.pk).update(memories=list(rows)):
            raise Lost
    return [row | {"text": redact(row["text"])[0]} for row in map(dict[str, Any], rows.values())]


def _passages(turn: Turn, rows: Iterable[dict[str, Any]]) -> Gathered:
    """A reader titles each passage with the document's title and the headings above it."""
    stem = Document(turn.folder, turn.job.name).stem
    title, passages, room = "", list[Passage](), limits.DRAFT_SOURCE_CHARS
    was_speech = False
    for row in rows:
        top, *headings = (row["title"] or stem).split(_BETWEEN_HEADINGS)
        title = title or top
        heading = headings[-1] if headings else "" if top in (title, stem) else top
        text = cut(row["text"], room)
        if was_speech and row["kind"] == "speech":
            # A transcript is cut by the clock, which may be inside a step.
            passages[-1] = passages[-1]._replace(text=f"{passages[-1].text} {text}")
        else:
            passages.append(Passage(text, heading, row["type"] == "procedural"))
        was_speech, room = row["kind"] == "speech", room - len(text)
        if text != row["text"]:
            turn.warn(
                f"The source is too long. Only its first {limits.DRAFT_SOURCE_CHARS:,} characters "
                "were read, so later steps are missing."
            )
            break
    return Gathered(title, passages)
