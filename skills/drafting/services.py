"""Starting, finding, retrying and discarding drafts. A draft lives and dies with its job."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core import limits
from core.arguments import storable
from core.caller import Caller
from core.errors import InvalidArgument, NotFound, TooLarge
from core.uploads import Upload, file_name
from fernery.secrets import redact
from memory.ingest.sources import find_source
from memory.jobs.expiry import JOBS_KEPT
from memory.jobs.files import erase_jobs
from memory.jobs.queue import enqueue, start_job
from memory.models import UNFINISHED, Job, JobStatus, Topic
from skills.models import Draft, Skill
from skills.services.access import require_account
from skills.services.owning import lock_owner


def draft_from_upload(*, caller: Caller, upload: Upload, is_recording: bool = False) -> Draft:
    name = file_name(storable(upload.name or ""))
    if not upload.size:
        raise InvalidArgument(f"{name} cannot be read: it is empty.")
    if upload.size > limits.DRAFT_UPLOAD_BYTES:
        most = limits.DRAFT_UPLOAD_BYTES // 1024**2
        raise TooLarge(f"{name} is over {most} MB. Send the part that holds the steps.")
    origin = Draft.Origin.RECORDING if is_recording else Draft.Origin.DOCUMENT
    return _start(caller, origin, name, {}, upload)


def draft_from_source(*, caller: Caller, uid: str) -> Draft:
    source = find_source(caller, storable(uid))
    return _start(caller, Draft.Origin.SOURCE, source.name, {"source": source.uid})


def draft_from_topic(*, caller: Caller, subject: str) -> Draft:
    """`subject` is words to recall memories by, or the label or id of a topic on the map."""
    subject = " ".join(storable(subject).split())
    if not subject:
        raise InvalidArgument("subject: say what the skill is about.")
    if len(subject) > limits.NAME_CHARS:
        raise TooLarge(f"subject: may have {limits.NAME_CHARS} characters.")
    topics = topics_of(caller)
    if topic := topics.filter(uid=subject).first() or topics.filter(label=subject).first():
        return _start(caller, Draft.Origin.TOPIC, topic.label, {"topic": topic.uid})
    return _start(caller, Draft.Origin.TOPIC, subject, {})


def topics_of(caller: Caller) -> QuerySet[Topic]:
    """Largest first."""
    topics = Topic.objects.filter(space=caller.space.pk).exclude(label="")
    return topics.only("uid", "label").order_by("-size", "pk")


def list_drafts(caller: Caller) -> QuerySet[Draft]:
    require_account(caller)
    drafts = Draft.objects.filter(job__space=caller.space.pk).select_related("job", "skill")
    return drafts.defer("skill__vector").order_by("-pk")


def find_draft(caller: Caller, uid: str) -> Draft:
    if draft := list_drafts(caller).filter(job__uid=storable(uid)).first():
        return draft
    raise NotFound(f"No draft has the id {uid[:80]!r}.")


def expires_at(draft: Draft) -> datetime | None:
    return draft.job.finished_at and draft.job.finished_at + JOBS_KEPT


@transaction.atomic
def retry_draft(*, caller: Caller, uid: str) -> None:
    ended = Job.objects.filter(pk=find_draft(caller, uid).job_id).exclude(status__in=UNFINISHED)
    if job := ended.select_for_update(no_key=True).first():
        job.status, job.attempts, job.progress, job.error = JobStatus.QUEUED, 0, 0, ""
        job.due_at, job.finished_at = timezone.now(), None
        enqueue(job)


@transaction.atomic
def discard_draft(*, caller: Caller, uid: str) -> None:
    erase_jobs(Job.objects.filter(pk=find_draft(caller, uid).job_id))


def note_saved(caller: Caller, uid: str, skill: Skill) -> None:
    list_drafts(caller).filter(job__uid=storable(uid)).update(skill=skill)


def erase_drafts(memory_pks: Sequence[int]) -> None:
    made = Draft.objects.filter(memories__overlap=list(memory_pks))
    if jobs := list(made.values_list("job", flat=True)):
        erase_jobs(Job.objects.filter(pk__in=jobs))


@transaction.atomic
def _start(
    caller: Caller,
    origin: Draft.Origin,
    name: str,
    options: dict[str, Any],
    upload: Upload | None = None,
) -> Draft:
    drafts = list_drafts(caller)
    lock_owner(Skill(user_id=caller.user_id))
    if drafts.count() >= limits.DRAFTS:
        raise TooLarge(f"An account may have {limits.DRAFTS} drafts. Discard one.")
    job = start_job(
        caller=caller,
        kind=Job.Kind.DRAFT,
        name=redact(name)[0],
        collection=None,
        options=options,
        upload=upload,
    )
    return Draft.objects.create(job=job, origin=origin)
