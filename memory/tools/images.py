from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

from pydantic import Field, model_validator

from core import limits
from core.arguments import Arguments, parse_arguments
from core.caller import Caller
from core.errors import InvalidArgument
from core.registry import Effect, Reply, tool
from core.uploads import FileData, file_name
from memory import rendering
from memory.arguments import Filters, Label, LongLabel, Metadata, Names, Query
from memory.images.finding import Method, RecalledImages, recall_images, recall_similar_images
from memory.images.model import as_seen, clip, how_to_turn_on
from memory.images.pictures import pictures_of_hits
from memory.ingest.arguments import IngestArguments
from memory.ingest.submitting import submit
from memory.jobs.shapes import JobData, Wait, follow_job, job_reply
from memory.readers.base import Unreadable
from memory.readers.image import open_image
from memory.reading.scope import scope_of

_BY_TEXT = "caption, file name and any text read from the image"


class AddImageArguments(Arguments):
    data: FileData | None = Field(None, description="The image's bytes, in base64.")
    filename: LongLabel = None
    url: LongLabel = Field(None, description="The image's address, in place of data.")
    caption: str | None = Field(None, max_length=limits.QUERY_CHARS, description="What it shows.")
    collection: Label = None
    tags: Names | None = None
    metadata: Metadata | None = None
    source: LongLabel = Field(None, description="Adding under a used source replaces its image.")
    wait: Wait

    @model_validator(mode="after")
    def _one_image(self) -> Self:
        if (self.data is None) == (self.url is None):
            raise ValueError("Give either data or url")
        return self


class RecallImageArguments(Filters):
    query: Query | None = Field(None, description="What the image shows or says.")
    data: FileData | None = Field(None, description="An example image in base64; needs CLIP.")
    k: int = Field(4, ge=1, le=limits.HITS)
    min_relevance: float | None = Field(None, ge=0, le=1, description="Drops less relevant hits.")

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if (self.query is None) == (self.data is None):
            raise ValueError("Give either query or data")
        return self


class AddedImage(JobData):
    id: str | None
    """The image's memory, once the job is done."""
    method: Method


def _follow(caller: Caller, data: Mapping[str, Any]) -> Reply[AddedImage] | None:
    newer = follow_job(caller, data)
    return _added(newer) if newer else None


@tool(
    title="Add an image", capability="ingest", effect=Effect.ADDS, open_world=True, follow=_follow
)
def memory_add_image(caller: Caller, args: AddImageArguments) -> Reply[AddedImage]:
    """Keep a photograph, screenshot or scan. Give a caption that says what it shows: without
    CLIP, an image is found only by its caption, its file name and the text in it."""
    given = {name: value for name, value in args if value is not None}
    if args.data:
        name = given["filename"] = file_name(args.filename or args.data.name or "image")
        with _refusing(name), open_image(args.data.rewound()):
            # Many images are called image.png, and one source would hold only the last.
            given.setdefault("source", f"{name}#{args.data.sha256[:12]}")
    asked = parse_arguments(IngestArguments, given)
    return _added(job_reply(submit(caller=caller, args=asked, only_image=True)))


@tool(title="Recall images", capability="ingest", pictures=pictures_of_hits)
def memory_recall_image(caller: Caller, args: RecallImageArguments) -> Reply[RecalledImages]:
    """Find stored images, best first, from a description or, with CLIP, from an example image."""
    scope = scope_of(caller, args)
    if args.data:
        with _refusing("The example"):
            example = as_seen(args.data.rewound())
        found = recall_similar_images(
            scope, example=example, k=args.k, min_relevance=args.min_relevance
        )
    else:
        found = recall_images(
            scope, query=args.query or "", k=args.k, min_relevance=args.min_relevance
        )
    lines = [rendering.hit(hit) for hit in found["hits"]] or [found["refusal"] or ""]
    how = _how("Searched", found["method"], words=not args.data)
    return Reply("\n".join([*lines, how, *found["warnings"]]), found)


def _added(job: Reply[JobData]) -> Reply[AddedImage]:
    method: Method = "clip" if clip() else "text"
    report = job.data["report"]
    uid, kept = None, []
    if report.get("format", "image") != "image":
        kept = [f"It was not an image, and was read as {report['format']}."]
    elif report.get("ids"):
        uid = report["ids"][0]
        kept = [f"Its id is {uid}. {_how('It is found', method)}"]
    return Reply("\n".join([job.text, *kept]), AddedImage(**job.data, id=uid, method=method))


def _how(opening: str, method: Method, *, words: bool = True) -> str:
    if method == "clip":
        return f"{opening} by CLIP, and by {_BY_TEXT}." if words else f"{opening} by CLIP."
    remedy = how_to_turn_on()
    advice = f" To search what images show, turn on CLIP: {remedy}." if remedy else ""
    return f"{opening} by {_BY_TEXT}.{advice}"


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as problem:
        raise InvalidArgument(f"{name}: {problem}") from None
