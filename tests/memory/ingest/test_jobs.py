"""Jobs can be cancelled and retried, take turns, and outlive their worker."""

import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from core import limits
from core.errors import Conflict
from memory import tasks
from memory.ingest import reader_process
from memory.jobs import running, turn
from memory.jobs.expiry import expire_jobs
from memory.models import Job, Memory, Source, Staged
from tests.support.ingest import finish, ingest, send
from tests.support.memory import at_once, listed

pytestmark = pytest.mark.usefixtures("hashed")


class Killed(BaseException):
    """Nothing catches it, as nothing catches SIGKILL."""


def kill():
    raise Killed


def table(crop, rows=9):
    return "plot,crop\n" + "".join(f"{number},{crop}\n" for number in range(rows))


def crops(person):
    return {text.rpartition(" ")[2] for text in listed(person)}


def test_a_queued_job_is_cancelled_at_once_and_can_be_retried(owner):
    job = send(owner, table("leeks"), "plots.csv")
    assert owner.call("memory_job", id=job["job_id"], action="cancel")["status"] == "cancelled"
    assert finish(owner, job)["status"] == "cancelled"
    assert finish(owner, owner.call("memory_job", id=job["job_id"], action="retry"))["added"] == 9
    with pytest.raises(Conflict, match="already finished"):
        owner.call("memory_job", id=job["job_id"], action="cancel")


@pytest.mark.parametrize(
    ("before", "stage"), [(None, "storing"), ("leeks", "storing"), ("leeks", "applying")]
)
def test_cancelling_midway_leaves_the_source_as_it_was(owner, on_step, before, stage):
    if before:
        ingest(owner, table(before), "plots.csv")
    job = send(owner, table("beans"), "plots.csv")

    def cancel():
        owner.call("memory_job", id=job["job_id"], action="cancel")

    on_step(stage, cancel, skip=2)
    assert finish(owner, job)["status"] == "cancelled"
    assert crops(owner) == ({before} if before else set())
    assert not Staged.objects.exists()

    retried = finish(owner, owner.call("memory_job", id=job["job_id"], action="retry"))
    assert (retried["added"], crops(owner)) == (9, {"beans"})


@pytest.mark.parametrize(
    ("before", "stage"), [(None, "storing"), ("leeks", "storing"), ("leeks", "applying")]
)
def test_another_worker_carries_on_after_a_kill(owner, on_step, monkeypatch, before, stage):
    if before:
        ingest(owner, table(before), "plots.csv")
    job = send(owner, table("beans"), "plots.csv")
    on_step(stage, kill, skip=2)
    with pytest.raises(Killed):
        finish(owner, job)
    assert crops(owner) == {before or "beans"}
    assert finish(owner, job)["status"] == "running", "The lease still holds."

    Job.objects.update(leased_until=timezone.now())
    monkeypatch.setattr(reader_process, "_take", kill)
    done = finish(owner, job)
    assert (done["status"], done["added"], done["removed"]) == ("done", 9, 9 if before else 0)
    assert (len(listed(owner)), crops(owner)) == (9, {"beans"})


def test_a_job_that_keeps_killing_its_worker_fails(owner):
    job = send(owner, table("beans"), "plots.csv")
    Job.objects.update(attempts=running.MOST_ATTEMPTS)
    assert "stopped each time" in finish(owner, job)["error"]


def test_a_source_deleted_while_it_loads_stays_deleted(owner, on_step):
    send(owner, table("beans"), "plots.csv")
    on_step("storing", lambda: owner.call("memory_delete", source="plots.csv"), skip=2)
    tasks.run_jobs()
    assert [model.objects.count() for model in (Memory, Job, Source)] == [0, 0, 0]


@pytest.mark.django_db(transaction=True)
def test_while_a_source_changes_readers_see_the_old_and_writers_go_on(owner, on_step):
    ingest(owner, table("leeks"), "plots.csv")
    seen = []

    def meanwhile():
        seen.extend(at_once(lambda: crops(owner)))
        seen.extend(at_once(lambda: owner.call("memory_add", text="I like kale")["status"]))

    on_step("applying", meanwhile, skip=3)
    ingest(owner, table("beans"), "plots.csv")
    assert seen == [{"leeks"}, "created"]
    assert crops(owner) == {"beans", "kale"}


@pytest.mark.usefixtures("small_steps")
def test_a_long_job_gives_way_to_others_and_one_source_keeps_its_order(owner, monkeypatch):
    monkeypatch.setattr(turn, "TURN_SECONDS", 0)
    for crop in ("leeks", "beans"):
        send(owner, table(crop), "plots.csv")
    note = send(owner, "I like kale", "note.txt")
    tasks.run_jobs()
    assert Job.objects.earliest("finished_at").uid == note["job_id"]
    assert crops(owner) == {"beans", "kale"}


def test_loading_an_old_preview_waits_for_the_job_that_is_loading_its_source(owner, on_step):
    preview = ingest(owner, table("leeks"), "plots.csv", preview=True)
    loading, due = send(owner, table("beans"), "plots.csv"), []

    def load_preview():
        owner.call("memory_ingest", job_id=preview["job_id"])
        due.extend(running.due_jobs())

    on_step("storing", load_preview, skip=2)
    assert finish(owner, loading)["added"] == 9
    assert not due
    assert crops(owner) == {"leeks"}


def test_a_later_job_that_was_cancelled_does_not_bar_a_retry(owner):
    first, second = (send(owner, table(crop), "plots.csv") for crop in ("leeks", "beans"))
    for job in (first, second):
        owner.call("memory_job", id=job["job_id"], action="cancel")
    finish(owner, owner.call("memory_job", id=first["job_id"], action="retry"))
    assert crops(owner) == {"leeks"}


def test_a_retry_does_not_undo_a_newer_version(owner):
    old = send(owner, table("leeks"), "plots.csv")
    owner.call("memory_job", id=old["job_id"], action="cancel")
    ingest(owner, table("beans"), "plots.csv")
    with pytest.raises(Conflict, match="sent again"):
        owner.call("memory_job", id=old["job_id"], action="retry")


@pytest.mark.parametrize(
    ("limit", "cause"), [("READER_MEMORY_BYTES", "of memory"), ("READER_STALL_SECONDS", "too long")]
)
def test_a_reader_is_killed_at_its_caps(owner, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 0)
    monkeypatch.setattr(reader_process, "_idle", [])
    job = ingest(owner, table("beans"), "plots.csv")
    assert job["error"].startswith("plots.csv cannot be read: ")
    assert cause in job["error"]


def test_old_jobs_go_with_their_uploads_and_unloaded_sources(owner):
    ingest(owner, b"%PDF-1.7", "broken.pdf")
    ingest(owner, "I like kale", "note.txt")
    long_ago = timezone.now() - timedelta(days=8)
    Job.objects.update(finished_at=long_ago)
    Source.objects.update(created_at=long_ago)
    expire_jobs()
    assert not Job.objects.exists()
    assert [source.name for source in Source.objects.all()] == ["note.txt"]


@pytest.mark.parametrize(("hours", "status"), [(0, "done"), (7, "failed")])
def test_a_job_waits_hours_for_room_on_a_full_disk(owner, monkeypatch, hours, status):
    def no_room(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    job = send(owner, table("beans"), "plots.csv")
    Job.objects.update(created_at=timezone.now() - timedelta(hours=hours))
    with monkeypatch.context() as full:
        full.setattr(turn.tempfile, "mkdtemp", no_room)
        for _ in range(2 * running.MOST_ATTEMPTS):
            finish(owner, job)

    assert finish(owner, job)["status"] == status


def test_a_free_worker_goes_to_the_account_that_occupies_fewest(owner, teammate):
    for number in range(9):
        send(owner, table("leeks"), f"plots-{number}.csv")
    assert running._claim().space_id == owner.caller.space.pk
    for number in range(8):
        send(teammate, "I like kale", f"note-{number}.txt")

    for _ in range(8):
        job = running._claim()
        assert job.space_id == teammate.caller.space.pk
        Job.objects.filter(pk=job.pk).update(status="done", leased_until=None)


def test_a_second_long_read_is_dropped_for_an_account_with_no_worker(
    owner, teammate, on_step, monkeypatch
):
    monkeypatch.setattr(turn, "TURN_SECONDS", 0)
    jobs = [send(owner, table(crop), f"{crop}.csv") for crop in ("leeks", "beans")]
    first = running._claim()
    on_step("reading", lambda: jobs.append(send(teammate, "I like kale", "note.txt")))

    for _ in range(2):
        running.run_next_job(tasks.JOB_HANDLERS)

    assert (crops(owner), crops(teammate)) == (set(), {"kale"})
    assert not running._others_wait(first, at_a_loss=True)
    assert finish(owner, jobs[1])["added"] == 9
