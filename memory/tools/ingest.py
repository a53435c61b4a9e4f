from typing import Literal

from pydantic import Field

from core import limits
from core.arguments import Arguments, Id, parse_arguments
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory.ingest.arguments import IngestArguments, MediaArguments
from memory.ingest.submitting import submit
from memory.jobs.queue import cancel_job, find_job, retry_job
from memory.jobs.shapes import JobData, follow_job, job_reply


class JobArguments(Arguments):
    id: Id
    action: Literal["cancel", "retry"] | None = Field(
        None, description="A cancelled ingest leaves its source as it was."
    )
    wait: float = Field(0, ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for its end.")


@tool(
    title="Bring in a file or page",
    capability="ingest",
    effect=Effect.DESTROYS,
    open_world=True,
    follow=follow_job,
)
def memory_ingest(caller: Caller, args: IngestArguments) -> Reply[JobData]:
    """Turn a file or URL into memories that keep their source and page: PDF, EPUB, Office, CSV,
    text, Markdown, HTML, JSON, mail, chat exports, feeds, images, audio, video, or a zip of these.
    Sending a source again replaces the passages that changed."""
    return job_reply(submit(caller=caller, args=args))


@tool(
    title="Bring in a recording",
    capability="ingest",
    effect=Effect.DESTROYS,
    open_world=True,
    follow=follow_job,
)
def memory_ingest_media(caller: Caller, args: MediaArguments) -> Reply[JobData]:
    """Transcribe audio or video, with time offsets, and keep the file so that a hit can be
    played."""
    asked = parse_arguments(IngestArguments, {**dict(args), "keep": True})
    return job_reply(submit(caller=caller, args=asked))


@tool(title="Follow a job", capability="ingest", effect=Effect.ADDS, follow=follow_job)
def memory_job(caller: Caller, args: JobArguments) -> Reply[JobData]:
    """The progress and result of an ingest, import or export; or cancel or retry it."""
    if args.action is None:
        return job_reply(find_job(caller, args.id))
    act = cancel_job if args.action == "cancel" else retry_job
    return job_reply(act(caller=caller, uid=args.id))
