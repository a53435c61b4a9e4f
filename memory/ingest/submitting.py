"""Accepting an ingest: what can be refused at once is, and the rest becomes a job."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from core import llm
from core.caller import Caller
from core.errors import Conflict, InvalidArgument, NotFound
from core.fetching import check_url
from core.uploads import file_name
from fernery.secrets import redact, redact_value
from memory.access import writable_collection
from memory.events import announce_job
from memory.ingest.arguments import IngestArguments
from memory.ingest.identity import input_digest, source_key
from memory.ingest.loading import first_ids
from memory.jobs.queue import enqueue_last, find_job, start_job
from memory.models import UNFINISHED, Job, JobStatus, Source
from memory.writing.store import make_collection

_NOT_OPTIONS = {"data", "collection", "source", "wait", "job_id", "sha256"}
_SAID = ("title", "caption", "tags", "metadata", "filename")
_FIXED_BY_A_PREVIEW = {"filename", "caption", "private", "keep", "redact", "preview"}


def submit(
    *, caller: Caller, args: IngestArguments, preview_chats: bool = False, only_image: bool = False
) -> Job:
    """With `preview_chats`, a file that turns out to be a chat export becomes a preview."""
    options = _options(args)
    if preview_chats:
        options["preview_chats"] = True
    if only_image:
        options["only_image"] = True
    if args.job_id:
        return _load_preview(caller, args, options)
    _check(args)
    collection = writable_collection(caller, args.collection)
    name = _source_name(args)
    if sha256 := (args.data.sha256 if args.data else args.sha256):
        if args.sha256 not in (None, sha256):
            raise InvalidArgument(f"{name} did not arrive whole: its SHA-256 is not the one given.")
        options |= {"sha256": sha256, "filename": file_name(options.get("filename") or name)}
    only_asks = bool(args.sha256 and not args.data)
    source = None if args.preview else _source(caller, collection, name, make=not only_asks)
    if sha256 and source and _is_loaded(source, input_digest(sha256, options)):
        return _nothing_to_do(source, collection)
    if only_asks:
        raise NotFound(f"{name} is not loaded with those bytes and options. Send the file.")
    return start_job(
        caller=caller,
        kind=Job.Kind.INGEST,
        name=name,
        collection=collection,
        options=options,
        upload=args.data,
        source=source,
    )


def _options(args: IngestArguments) -> dict[str, Any]:
    options = args.model_dump(exclude=_NOT_OPTIONS, exclude_defaults=True)
    if args.data and args.data.name:
        options.setdefault("filename", args.data.name)
    if args.redact:
        options |= redact_value({name: options[name] for name in _SAID if name in options})[0]
    if args.summarize and not llm.is_configured():
        raise InvalidArgument("summarize needs a language model, and FERNERY_LLM_URL is not set.")
    return options


def _check(args: IngestArguments) -> None:
    if args.url:
        check_url(args.url)
    if args.search and not settings.SEARXNG_URL:
        raise InvalidArgument("search needs a SearXNG server, and FERNERY_SEARXNG_URL is not set.")
    if args.data and not args.data.size:
        raise InvalidArgument(f"{_source_name(args)} cannot be read: it is empty.")


def _source_name(args: IngestArguments) -> str:
    search = args.search and f"search: {args.search}"
    name = args.source or args.url or search or args.filename or (args.data and args.data.name)
    if not name:
        raise InvalidArgument("Give filename or source, to say where its memories are from.")
    return redact(name)[0] if args.redact else name


def _source(caller: Caller, collection: str, name: str, *, make: bool = True) -> Source | None:
    key = source_key(name)
    if make:
        held_in = make_collection(caller.space.pk, collection)
        return Source.objects.get_or_create(collection=held_in, key=key, defaults={"name": name})[0]
    sources = Source.objects.filter(collection__space=caller.space.pk, collection__name=collection)
    return sources.filter(key=key).first()


def _is_loaded(source: Source, digest: str) -> bool:
    return source.digest == digest and not source.jobs.filter(status__in=UNFINISHED).exists()


def _nothing_to_do(source: Source, collection: str) -> Job:
    job = Job.objects.create(
        space_id=source.collection.space_id,
        kind=Job.Kind.INGEST,
        name=source.name,
        collection=collection,
        source=source,
        status=JobStatus.DONE,
        progress=1,
        unchanged=source.pieces.count(),
        report={"format": source.format, "ids": first_ids(source)},
        finished_at=timezone.now(),
    )
    announce_job(job, job.status)
    return job


@transaction.atomic
def _load_preview(caller: Caller, args: IngestArguments, options: dict[str, Any]) -> Job:
    """The same job goes on, from the records that it has already read."""
    assert args.job_id
    job = find_job(caller, args.job_id, lock=True)
    if not (job.options.get("preview") and job.status == JobStatus.DONE):
        raise Conflict("That job is not a finished preview. Ingest the file with preview first.")
    if fixed := sorted(options.keys() & _FIXED_BY_A_PREVIEW):
        raise InvalidArgument(f"{', '.join(fixed)}: give this with the preview itself.")
    job.options = {name: each for name, each in job.options.items() if name != "preview"} | options
    job.collection = writable_collection(caller, args.collection or job.collection)
    job.name = _source_name(args) if args.source else job.name
    job.source = _source(caller, job.collection, job.name)
    job.status, job.progress, job.report = JobStatus.QUEUED, 0, {}
    job.due_at, job.finished_at, job.attempts = timezone.now(), None, 0
    enqueue_last(job)
    return job
