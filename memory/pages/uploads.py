"""Where `uploads.js` sends each file, and asks how its job is doing. Both answer in JSON."""

import re
import zlib
from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.views.decorators.http import require_POST, require_safe

from core import limits
from core.arguments import parse_arguments, storable
from core.caller import Caller
from core.errors import FerneryError, InvalidArgument, TooLarge
from core.pages import page
from core.registry import call
from core.uploads import Upload
from memory.bundles.items import FORMAT
from memory.ingest.arguments import IngestArguments
from memory.ingest.sources import find_source
from memory.ingest.submitting import submit
from memory.pages.jobs import shown_jobs
from memory.pages.progress import progress_of

JOBS_AT_ONCE = 50
_HEAD_BYTES = 4096
_BUNDLE = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"format"\s*:\s*"%b"' % FORMAT.encode())


@require_POST
@page
def upload(request: HttpRequest, caller: Caller) -> HttpResponse:
    try:
        files = uploaded(request)
        if len(files) != 1:
            raise InvalidArgument("Send one file at a time.")
        return JsonResponse({"job": _start(caller, files[0], request.POST)})
    except FerneryError as error:
        return JsonResponse({"error": error.message}, status=error.status)


@require_safe
@page
def progress(request: HttpRequest, caller: Caller) -> HttpResponse:
    asked = [storable(uid) for uid in request.GET.getlist("job")[:JOBS_AT_ONCE]]
    jobs = shown_jobs(caller).filter(uid__in=asked)
    return JsonResponse({job.uid: progress_of(job)._asdict() for job in jobs})


def uploaded(request: HttpRequest) -> list[Upload]:
    sent = request.FILES.getlist("file")
    files = [Upload(each.file, storable(each.name)) for each in sent if each.file]
    if any(each.size > limits.UPLOAD_BYTES for each in files):
        raise TooLarge(f"A file may be at most {limits.UPLOAD_BYTES >> 30} GB. Send it in parts.")
    return files


def _start(caller: Caller, file: Upload, given: QueryDict) -> str:
    arguments: dict[str, Any] = {"data": file}
    if collection := given.get("collection", "").strip():
        arguments["collection"] = collection
    if uid := given.get("replaces"):
        source = find_source(caller, storable(uid))
        arguments |= {"source": source.name, "collection": source.collection.name}
        # Which conversations to take is asked again, since the new file may hold others.
        arguments |= {k: v for k, v in source.options.items() if k not in ("filename", "threads")}
    elif "bundle" in given or _is_bundle(file):
        return call(caller, "memory_import", arguments | {"filename": file.name}).data["job_id"]
    else:
        arguments |= {name: name in given for name in ("keep", "summarize", "private")}
        arguments["source"] = given.get("path") or file.name
    args = parse_arguments(IngestArguments, arguments)
    return submit(caller=caller, args=args, preview_chats=True).uid


def _is_bundle(file: Upload) -> bool:
    head = file.rewound().read(_HEAD_BYTES)
    with suppress(zlib.error):
        head = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(head, _HEAD_BYTES)
    return bool(_BUNDLE.match(head))
