"""Sending files, watching jobs, choosing conversations, and keeping sources."""

import gzip
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from core import limits
from memory.ingest.sources import poll_due_sources
from memory.models import Job, Memory, Source
from tests.pages.markup import listed, words
from tests.support.exports import (
    as_bytes,
    gpt_chat,
    gpt_message,
    slack_files,
    slack_message,
    zipped,
)
from tests.support.memory import work

HTMX = {"HX-Request": "true"}
FERRY = "The ferry leaves at 07:10 from the north quay."
MARKUP = "<img src=x onerror=alert(1)>"
SOURCES, JOBS = "/app/sources/", "/app/sources/jobs/"
CHATS = [
    gpt_chat(gpt_message("user", FERRY), id="ferry", title=f"</script>{MARKUP}"),
    gpt_chat(gpt_message("user", "The kiln fires on Sundays."), id="kiln", title="Kiln"),
]


def post(web, content, name="notes.txt", **fields):
    return web.post("/app/uploads/", {"file": SimpleUploadedFile(name, as_bytes(content))} | fields)


def drop(web, content, name="notes.txt", **fields):
    """The id of the job, once it has ended."""
    uid = post(web, content, name, **fields).json()["job"]
    work()
    return uid


def progress(web, uid):
    return web.get("/app/uploads/progress/", {"job": uid}).json()[uid]


def texts():
    return sorted(Memory.objects.values_list("text", flat=True))


def make_sources(owner, count):
    owner.call("memory_add", text=FERRY)
    collection = Memory.objects.get().collection
    for number in range(count):
        name = f"plot-{number}.txt"
        source = Source.objects.create(
            collection=collection, name=name, key=f"{number:032}", loaded_at="2024-05-01T00:00Z"
        )
        Job.objects.create(space=collection.space, kind="ingest", name=name, source=source)


class TestUploads:
    def test_a_file_is_loaded_under_its_path_and_links_to_its_memories(self, web, owner):
        owner.call("memory_add", text="Not from the file.", collection="yard")
        uid = drop(web, FERRY, path="trips/a & b.txt", collection="yard")
        done = progress(web, uid)
        assert (done["state"], done["line"]) == ("done", "1 memory added.")
        assert listed(web.get(done["link"])) == [Memory.objects.get(source="trips/a & b.txt").uid]

    def test_what_is_refused_at_once_is_told_why(self, web, monkeypatch):
        assert "notes.txt cannot be read: it is empty" in post(web, "").json()["error"]
        assert web.post("/app/uploads/").status_code == 400
        monkeypatch.setattr(limits, "UPLOAD_BYTES", 5)
        assert post(web, FERRY).status_code == 413
        assert not Job.objects.exists()

    def test_a_new_version_changes_its_source_whatever_it_is_called(self, web):
        drop(web, FERRY, collection="yard")
        drop(web, "The ferry is sold.", "notes (2).txt", replaces=Source.objects.get().uid)
        (source,) = Source.objects.all()
        assert (source.name, source.collection.name) == ("notes.txt", "yard")
        assert texts() == ["The ferry is sold."]


class TestChoosing:
    def test_only_the_chosen_conversations_are_stored(self, web):
        uid = drop(web, CHATS, "export")
        assert (progress(web, uid)["state"], texts()) == ("choose", [])
        assert "Choose conversations" in words(web.get("/app/"))
        assert MARKUP not in web.get(f"{JOBS}{uid}/").text
        for chosen in ("00", "1", ""):
            reply = web.post(f"{JOBS}{uid}/load/", {"chosen": chosen}, follow=True)
            assert "Choose at least one" in words(reply)
        web.post(f"{JOBS}{uid}/load/", {"chosen": "01", "collection": "chats"})
        work()
        assert texts() == ["The kiln fires on Sundays."]
        assert Source.objects.get(loaded_at__isnull=False).collection.name == "chats"

    def test_a_discarded_export_leaves_nothing(self, web):
        uid = drop(web, CHATS)
        assert "No sources yet" in words(web.post(f"{JOBS}{uid}/cancel/", follow=True))
        web.post(f"{JOBS}{uid}/load/", {"chosen": "11"})
        work()
        assert (Job.objects.get().files, texts()) == ([], [])

    def test_private_conversations_are_listed_only_when_asked_for(self, web):
        private = {
            "dms.json": [{"id": "D01234567", "members": ["U1", "U2"]}],
            "D01234567/2024-05-01.json": [slack_message("A surprise party.")],
        }
        uid = drop(web, zipped(slack_files(slack_message(FERRY)) | private), "slack.zip")
        reply = web.get(f"{JOBS}{uid}/")
        assert "List them too" in reply.text
        assert "surprise" not in reply.text
        again = web.post(f"{JOBS}{uid}/private/").url
        work()
        assert "surprise" in web.get(again).text
        assert (progress(web, uid)["line"], texts()) == ("Discarded.", [])


class TestJobs:
    def test_the_list_polls_only_while_something_runs(self, web):
        uid = post(web, FERRY).json()["job"]
        assert "every 1s" in web.get(SOURCES).text
        work()
        reply = web.get(JOBS, {"show": "incoming", "busy": uid}, headers=HTMX)
        assert "every 1s" not in reply.text
        assert "sources-changed" in reply["HX-Trigger"]
        assert 'id="jobs"' not in web.get("/app/").text

    def test_a_job_is_cancelled_and_retried(self, web):
        uid = post(web, FERRY).json()["job"]
        assert web.post(f"{JOBS}{uid}/cancel/", headers=HTMX).status_code == 204
        work()
        assert "Cancelled. Retry" in words(web.get(SOURCES))
        web.post(f"{JOBS}{uid}/retry/", headers=HTMX)
        work()
        assert texts() == [FERRY]
        assert "already finished" in words(web.post(f"{JOBS}{uid}/cancel/", follow=True))

    def test_a_failure_is_named_on_the_dashboard_until_it_is_discarded(self, web):
        uid = drop(web, b"%PDF-1.7\n1 0 obj", "cut.pdf")
        assert "cut.pdf cannot be read" in words(web.get("/app/"))
        assert "cut.pdf" in words(web.get(JOBS, {"show": "failed"}))
        web.post(f"{JOBS}{uid}/cancel/")
        assert "cut.pdf" not in words(web.get("/app/"))


class TestSources:
    def test_an_address_is_fetched_refreshed_and_polled_quietly(self, web, site):
        web.post(SOURCES, {"url": site.serve("/ferry.txt", FERRY.encode())})
        work()
        assert texts() == [FERRY]
        home = f"{SOURCES}{Source.objects.get().uid}"
        assert web.post(f"{home}/polling/", {"minutes": "-1"}).status_code == 400
        web.post(f"{home}/polling/", {"minutes": "60"})
        assert "selected>Hourly" in web.get(SOURCES).text
        Source.objects.update(poll_at="2024-05-01T00:00Z")
        poll_due_sources()
        work()
        assert (Job.objects.count(), web.get(JOBS).text.count('class="job"')) == (2, 1)
        site.serve("/ferry.txt", b"The ferry is sold.")
        web.post(f"{home}/refresh/")
        work()
        assert texts() == ["The ferry is sold."]

    def test_only_what_is_configured_is_offered(self, web, settings):
        assert not re.search('name="(search|summarize)"', web.get(SOURCES).text)
        assert "Give an address." in words(web.post(SOURCES))
        assert "FERNERY_SEARXNG_URL" in words(web.post(SOURCES, {"search": "ferries"}))
        settings.SEARXNG_URL = "http://searxng.invalid"
        assert 'name="search"' in web.get(SOURCES).text

    def test_deleting_names_what_it_destroys(self, web):
        drop(web, FERRY)
        address = f"{SOURCES}{Source.objects.get().uid}/delete/"
        assert "notes.txt Its 1 memory" in words(web.get(address))
        assert texts() == [FERRY]
        assert "Deleted notes.txt and 1 memory" in words(web.post(address, follow=True))
        assert texts() == []

    def test_they_are_paged_and_searched_in_few_queries(
        self, web, owner, django_assert_max_num_queries
    ):
        make_sources(owner, 30)
        for address in (SOURCES, JOBS):
            with django_assert_max_num_queries(12):
                assert "1 to 25 of 30" in words(web.get(address))
        assert "plot-0.txt" in words(web.get(SOURCES, {"page": "2"}, headers=HTMX))
        found = words(web.get(SOURCES, {"q": "PLOT-7", "page": "x"}, headers=HTMX))
        assert re.findall(r"plot-\d+", found) == ["plot-7"]


@pytest.mark.parametrize("unzip", [bytes, gzip.decompress])
def test_an_export_is_downloaded_and_imported_when_dropped(web, outsiders_web, owner, unzip):
    owner.call("memory_add", text=FERRY, collection="trips")
    owner.call("memory_add", text="The kiln fires on Sundays.")
    web.post("/app/transfer/", {"format": "bundle", "collection": "trips", "with_media": "on"})
    work()
    (address,) = re.findall(r'href="([^"]+)" download', web.get("/app/transfer/").text)
    uid = drop(outsiders_web, unzip(web.get(address).getvalue()), "no extension")
    assert Job.objects.get(uid=uid).kind == "import"
    assert Job.objects.get(kind="export").options["media"]
    assert texts() == [FERRY, FERRY, "The kiln fires on Sundays."]


def test_nobody_else_sees_or_changes_a_source_or_a_job(web, outsiders_web, client, owner):
    drop(web, FERRY)
    source, uid = Source.objects.get().uid, drop(web, CHATS, "chats.json")
    reads = [f"{JOBS}{uid}/", f"{SOURCES}{source}/delete/"]
    writes = [f"{JOBS}{uid}/{verb}/" for verb in ("load", "private", "cancel", "retry")]
    writes += [f"{SOURCES}{source}/{verb}/" for verb in ("refresh", "polling", "delete")]
    lists = [SOURCES, JOBS, f"{JOBS}?show=one&job={uid}", "/app/transfer/", "/app/"]
    lists += [f"/app/uploads/progress/?job={uid}"]
    before = list(Job.objects.values()), list(Source.objects.values())
    given = {"chosen": "11", "minutes": "60"}

    replies = [*map(outsiders_web.get, reads), post(outsiders_web, "Mine.", replaces=source)]
    replies += [outsiders_web.post(each, given) for each in writes]
    assert {reply.status_code for reply in replies} == {404}
    for reply in map(outsiders_web.get, lists):
        assert not re.search("notes.txt|chats.json|Holds", reply.text)

    writes.append("/app/uploads/")
    replies = [*map(client.get, reads + lists), *map(client.post, writes)]
    assert all(reply.url.startswith("/accounts/login/") for reply in replies)
    tokenless = Client(enforce_csrf_checks=True)
    tokenless.force_login(owner.user)
    assert {tokenless.post(each, given).status_code for each in writes} == {403}
    assert (list(Job.objects.values()), list(Source.objects.values())) == before


def test_names_stay_text(web):
    uid = drop(web, FERRY, MARKUP, collection=MARKUP)
    Job.objects.update(status="failed", error=MARKUP, warnings=[MARKUP])
    delete = f"{SOURCES}{Source.objects.get().uid}/delete/"
    addresses = ["/app/", SOURCES, f"{SOURCES}?q={MARKUP}x", JOBS, f"{JOBS}{uid}/", delete]
    addresses += ["/app/transfer/", f"/app/memories/?source={MARKUP}"]
    for reply in [*map(web.get, addresses), web.post(delete, follow=True)]:
        assert "&lt;img" in reply.text, reply.request
        assert "<img src=x" not in reply.text, reply.request
