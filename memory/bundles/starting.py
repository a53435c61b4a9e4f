"""Accepting an export or an import: what can be refused at once is, and the rest becomes a job."""

from django.utils import timezone
from django.utils.text import slugify

from core.audit import audit
from core.caller import Caller
from core.errors import InvalidArgument
from core.fetching import check_url
from core.uploads import file_name
from fernery.secrets import redact
from memory.access import readable_collection
from memory.bundles.arguments import ExportArguments, ImportArguments
from memory.bundles.exporting import FORMATS
from memory.bundles.reach import READER, noted
from memory.jobs.queue import start_job
from memory.models import Job
from memory.reading.scope import scope_of


def start_export(*, caller: Caller, args: ExportArguments) -> Job:
    caller.require("transfer")
    scope = scope_of(caller, args)
    collection, options = (
        scope.collection,
        args.model_dump(mode="json", exclude={"wait"}, exclude_none=True),
    )
    words = ("fernery", slugify(collection or "")[:60], timezone.now().date().isoformat())
    name = "-".join(filter(None, words)) + FORMATS[args.format].suffix
    audit("export.started", user_id=caller.user_id, subject=name, caller=caller)
    return start_job(
        caller=caller,
        kind=Job.Kind.EXPORT,
        name=name,
        collection=collection,
        options=options | {READER: noted(caller)},
        reads=[space.pk for space in scope.spaces if space != caller.space],
    )


def start_import(*, caller: Caller, args: ImportArguments) -> Job:
    caller.require("transfer")
    collection = readable_collection(caller, args.collection)
    given = args.filename or (args.data and args.data.name)
    name = args.source or file_name(given or (args.url or "").partition("?")[0] or "The bundle")
    if args.url:
        check_url(args.url)
    elif args.data and not args.data.size:
        raise InvalidArgument(f"{name} cannot be imported: it is empty.")
    return start_job(
        caller=caller,
        kind=Job.Kind.IMPORT,
        name=redact(name)[0],
        collection=collection,
        options={"url": args.url} if args.url else {},
        upload=args.data,
    )
