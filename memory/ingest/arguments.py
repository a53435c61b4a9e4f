"""What an ingest is asked to do."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from core import limits
from core.arguments import Arguments, Id, Name
from core.uploads import FileData
from memory.arguments import Label, LongLabel, Metadata, Names
from memory.jobs.shapes import Wait

LONGEST_POLL_MINUTES = 366 * 24 * 60
_MOST_THREADS = 200_000


class MediaArguments(Arguments):
    data: FileData | None = Field(None, description="The file, in base64.")
    filename: LongLabel = Field(None, description="Its name. The bytes decide the format.")
    url: LongLabel = Field(None, description="A page, file, feed or video to fetch instead.")
    collection: Label = None
    source: LongLabel = Field(
        None,
        description="The URL or file name if omitted. The same source again replaces what changed.",
    )
    title: LongLabel = None
    caption: Annotated[str | None, Field(max_length=limits.QUERY_CHARS)] = Field(
        None, description="What an image shows."
    )
    tags: Names | None = None
    metadata: Metadata | None = None
    redact: bool = True
    wait: Wait


class IngestArguments(MediaArguments):
    search: Label = Field(None, description="A web search to save, and fetch the results of.")
    preview: bool = Field(False, description="List what it holds, and store nothing.")
    job_id: Id | None = Field(None, description="Store what that preview read.")
    threads: Annotated[list[Name], Field(max_length=_MOST_THREADS)] | None = Field(
        None, description="Only these conversations, as a preview names them."
    )
    private: bool = Field(False, description="Take Slack's private channels and direct messages.")
    keep: bool = Field(False, description="Attach audio or video to its memories.")
    summarize: bool = Field(False, description="Add a summary by the language model.")
    poll_minutes: int | None = Field(
        None,
        ge=0,
        le=LONGEST_POLL_MINUTES,
        description="How often to fetch again; 0 for never. A feed: hourly. A search: daily.",
    )
    sha256: Annotated[str | None, Field(pattern="^[0-9a-f]{64}$")] = Field(
        None, description="With source and no file: succeeds only if those bytes are loaded."
    )

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        given = [self.data, self.url, self.search, self.job_id, None if self.data else self.sha256]
        if sum(each is not None for each in given) != 1:
            raise ValueError(
                "Give exactly one of data (with filename), a multipart file, url, search and job_id"
            )
        if self.poll_minutes and not (self.url or self.search or self.job_id):
            raise ValueError("poll_minutes is for a url or a search")
        if self.threads == []:
            raise ValueError("threads is empty. Name at least one, or leave it out to take all")
        return self


SHAPING = frozenset(
    {"filename", "title", "caption", "tags", "metadata", "redact"}
    | {"threads", "private", "keep", "summarize"}
)
"""The options that decide which memories the same bytes give."""


def shaping(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in SHAPING}
