"""Drafts, through their pages and a worker."""

from datetime import timedelta
from io import BytesIO

import docx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core import limits
from memory.files.storage import file_storage
from memory.jobs.expiry import expire_jobs
from memory.models import Collection, Job, Memory, Placement, Source
from memory.writing.deleting import delete_space
from skills.drafting import running, services
from skills.format import SkillFiles
from skills.models import Draft, Skill
from tests.pages.conftest import client_of
from tests.pages.markup import words
from tests.support.drafts import RUNBOOK, STEPS, start_draft
from tests.support.ingest import ingest
from tests.support.memory import add_all, work
from tests.support.topics import notes, place

pytestmark = pytest.mark.usefixtures("hashed")

DRAFTS = "/app/skills/drafts/"
WRITTEN = {
    "title": "Restore the ferry database",
    "description": "Restores the database. Use when it is lost.",
    "steps": ["Stop the booking service.", "Run `pg_restore`, then tell Mira."],
    "notes": ["Never on a Friday."],
}


@pytest.fixture
def web(owner):
    return client_of(owner)


def drafted(web, **fields):
    """The address of the finished draft."""
    address = web.post(DRAFTS, fields).url
    work()
    return address


def upload(data=RUNBOOK, name="runbook.md"):
    return SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)


def files():
    return SkillFiles.parse(Draft.objects.get().skill_md)


def steps():
    return [step.text for step in files().steps]


def is_stored(uid):
    return file_storage().exists(f"jobs/{uid}.upload")


def word_file():
    document = docx.Document()
    for step in STEPS:
        document.add_paragraph(step, style="List Number")
    document.save(file := BytesIO())
    return file.getvalue()


def test_a_document_is_read_by_a_worker_and_nothing_is_saved(web):
    address = web.post(DRAFTS, {"file": upload()}).url
    assert "Waiting for a worker" in words(web.get(address))
    assert Draft.objects.get().passages == []
    work()

    assert web.get(address, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert (files().name, files().is_playbook) == ("restoring-the-ferry-database", True)
    assert steps() == STEPS
    assert "Never restore on a Friday." in web.get(f"{address}edit/").text
    assert not any(model.objects.exists() for model in (Skill, Memory, Source, Collection))
    assert "runbook.md" not in words(web.get("/app/jobs/"))


def test_a_word_file_numbers_its_steps_by_style(web):
    drafted(web, file=upload(word_file(), "Restore.docx"))
    assert steps() == STEPS


def test_a_cut_off_file_is_named_and_kept_until_it_is_discarded(
    web, django_capture_on_commit_callbacks
):
    data = word_file()[:9000]
    address = drafted(web, file=upload(data, "Restore.docx"))
    assert "Restore.docx cannot be read" in words(web.get(address))
    assert web.get(f"{address}edit/").url == address
    reply = web.get(f"{address}upload/")
    assert (reply.getvalue(), reply["Content-Type"]) == (data, "application/octet-stream")

    uid = Job.objects.get().uid
    with django_capture_on_commit_callbacks(execute=True):
        web.post(f"{address}discard/")
    assert (web.get(address).status_code, is_stored(uid)) == (404, False)


def test_an_upload_is_kept_until_the_stated_day(web, django_capture_on_commit_callbacks):
    address = drafted(web, file=upload())
    job = Job.objects.get()
    day = job.finished_at + timedelta(days=7)
    assert f"kept until {day.day} {day:%B %Y}" in words(web.get(address))
    for days, is_kept in [(6.9, True), (7.1, False)]:
        Job.objects.update(finished_at=timezone.now() - timedelta(days=days))
        with django_capture_on_commit_callbacks(execute=True):
            expire_jobs()
        assert (Draft.objects.exists(), is_stored(job.uid)) == (is_kept, is_kept)


def test_a_source_that_is_too_long_is_said_to_be_cut(web, llm, monkeypatch):
    monkeypatch.setattr(limits, "DRAFT_SOURCE_CHARS", 100)
    monkeypatch.setattr(limits, "DRAFT_PROMPT_CHARS", 50)
    llm.say({"steps": ["Stop the booking service."]})
    said = words(web.get(drafted(web, file=upload()) + "edit/"))
    assert "Only its first 100 characters were read" in said
    assert "The language model read only the first" in said
    assert "pg_restore" not in llm.prompts[0]


def test_a_models_draft_is_used_and_sees_no_secret(web, llm):
    llm.say(WRITTEN)
    address = drafted(web, file=upload(RUNBOOK + "\npassword=hunter22x"))
    assert "Written by the language model" in words(web.get(address))
    assert (steps(), files().description) == (WRITTEN["steps"], WRITTEN["description"])
    assert "hunter22x" not in llm.prompts[0] + str(Draft.objects.get().passages)


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (WRITTEN | {"steps": ["Wait 45 minutes for Tobias."]}, "does not say: “45”, “Tobias”"),
        (WRITTEN | {"description": "Use with Oracle."}, "does not say: “Oracle”"),
        ("Gladly!", "was not a list of steps"),
        ({"steps": [" "]}, "found nothing to write"),
    ],
)
def test_a_draft_that_cannot_be_used_gives_way_to_the_outline(web, llm, reply, why):
    llm.say(reply)
    assert why in words(web.get(drafted(web, file=upload())))
    assert steps() == STEPS


def test_a_dead_endpoint_is_said_and_a_retry_does_not_read_again(web, llm, monkeypatch):
    llm.down = True
    address = drafted(web, file=upload())
    [warning] = Job.objects.get().warnings
    assert "language model" in warning
    assert warning in words(web.get(address))
    assert steps() == STEPS

    llm.down = False
    llm.say(WRITTEN)
    monkeypatch.delattr(running, "gather")
    web.post(f"{address}retry/")
    work()
    assert (steps(), Job.objects.get().warnings) == (WRITTEN["steps"], [])


def test_a_draft_from_a_source_goes_with_any_of_its_memories(web, owner):
    ingest(owner, RUNBOOK, "runbook.md")
    other = owner.call("memory_add", text="The shed is red.")["id"]
    drafted(web, source=Source.objects.get().uid)
    assert steps() == STEPS
    owner.call("memory_delete", id=other)
    assert Draft.objects.exists()
    owner.call("memory_delete", source="runbook.md")
    assert not Job.objects.exists()


def test_a_topic_takes_the_persons_own_current_memories(web, owner):
    rules = ["Tag each release.", "Announce each release."]
    *_, dismissed, given = add_all(
        owner, [*rules, "Skip a release.", "Sell each release."], type="procedural"
    )
    owner.call("memory_dismiss", id=dismissed)
    Memory.objects.filter(uid=given).update(origin="Someone else")
    drafted(web, subject="release")
    assert steps() == rules
    assert "None of your own memories" in words(web.get(drafted(web, subject="volcanoes")))


def test_a_topic_of_the_map_is_taken_whole(web, owner):
    add_all(owner, notes(60), type="procedural")
    place()
    leaf = services.topics_of(owner.caller).filter(is_leaf=True)[0]
    drafted(web, subject=leaf.label)
    held = Placement.objects.filter(topic=leaf).values_list("memory__text", flat=True)
    assert 1 < len(held) < 60
    assert sorted(steps()) == sorted(held)


def test_a_memory_erased_while_the_model_writes_leaves_no_draft(web, owner, monkeypatch):
    uid = owner.call("memory_add", text="Tag each release.")["id"]
    write = running._write

    def erase_and_write(*arguments):
        owner.call("memory_delete", id=uid)
        return write(*arguments)

    monkeypatch.setattr(running, "_write", erase_and_write)
    assert web.get(drafted(web, subject="release")).status_code == 404
    assert not Draft.objects.exists()


def test_a_draft_is_its_owners_alone_and_goes_with_the_space(owner, outsider):
    ingest(owner, RUNBOOK, "runbook.md")
    address, stranger = f"{DRAFTS}{start_draft(owner)}/", client_of(outsider)
    replies = [stranger.get(address + each) for each in ("", "edit/", "upload/", "discard/")]
    replies += [stranger.post(address + each) for each in ("retry/", "discard/")]
    assert {reply.status_code for reply in replies} == {404}
    assert "No source has" in words(stranger.post(DRAFTS, {"source": Source.objects.get().uid}))
    space = owner.user.space
    owner.user.delete()
    delete_space(space)
    assert not Draft.objects.exists()


def test_bad_requests_are_refused_by_their_cause(web, owner, monkeypatch):
    monkeypatch.setattr(limits, "DRAFTS", 1)
    monkeypatch.setattr(limits, "DRAFT_UPLOAD_BYTES", 1024**2)
    start_draft(owner)
    for fields, cause in [
        ({}, "Choose one file"),
        ({"file": upload("")}, "it is empty"),
        ({"file": upload("x" * 2**21)}, "is over 1 MB"),
        ({"file": upload(), "source": "a"}, "not both"),
        ({"subject": " "}, "Say what the skill is about"),
        ({"subject": "a\0"}, "Null characters"),
        ({"subject": "a" * 9999}, "May have"),
        ({"subject": "boats"}, "Discard one"),
    ]:
        assert cause in words(web.post(DRAFTS, fields))
    assert web.post(f"{DRAFTS}recording/").json() == {"error": "Choose one file to draft from."}


def test_markup_stays_text(web):
    markup = "<img src=x onerror=alert(1)>"
    address = drafted(web, file=upload(f"Notes\n\nOpen {markup} now.", f"{markup}.txt"))
    for each in (DRAFTS, address, f"{address}edit/", f"{address}discard/"):
        assert "<img src=x" not in web.get(each).text
        assert "&lt;img src=x" in web.get(each).text
