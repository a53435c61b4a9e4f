"""Pages, feeds and searches as sources."""

import pytest
from django.utils import timezone

from core.errors import InvalidArgument
from memory.ingest import sources
from memory.models import Memory, Rejection, Source
from tests.support.ingest import finish
from tests.support.memory import listed, tables_holding, work

pytestmark = pytest.mark.usefixtures("hashed")

LONG = "The ferry to Skarra leaves at noon, and the crossing is calm in summer. " * 7


def page(text):
    return f"<html><title>Notices</title><body><article><p>{text}</p></article></body></html>"


def feed(site, *entries, etag=None):
    items = "".join(f"<item><guid>{e}</guid><description>{e}</description></item>" for e in entries)
    body = f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
    return site.serve("/feed", body, type="application/rss+xml", etag=etag)


def fetch(person, **arguments):
    return finish(person, person.call("memory_ingest", **arguments))


def poll():
    Source.objects.exclude(poll_at=None).update(poll_at=timezone.now())
    work()


def test_a_page_keeps_its_address_and_is_refreshed_on_request(owner, site):
    url = site.serve("/notices", page("The pier is closed."))
    assert fetch(owner, url=url)["source"] == url
    assert (Memory.objects.get().url, Source.objects.get().poll_minutes) == (url, None)
    site.serve("/notices", page("The pier is open."))
    sources.refresh_source(caller=owner.caller, uid=Source.objects.get().uid)
    work()
    assert listed(owner) == ["The pier is open."]


def test_a_page_given_as_an_image_is_refused(owner, site):
    url = site.serve("/photo", page("Sign in to see this photo."))
    job = finish(owner, owner.call("memory_add_image", url=url))
    assert "it is html, not an image" in job["error"]
    assert not Memory.objects.exists()


def test_a_host_that_is_not_allowed_is_never_asked(owner, site, settings):
    settings.FETCH_ALLOWED_HOSTS = []
    with pytest.raises(InvalidArgument, match="FETCH_ALLOWED_HOSTS"):
        owner.call("memory_ingest", url=site.serve("/", page("Private.")))
    assert site.visits == []


def test_a_feed_is_polled_conditionally_and_keeps_entries_that_have_scrolled_off(owner, site):
    fetch(owner, url=feed(site, "one", "two", etag='"1"'))
    poll()
    assert site.visits[-1].headers["If-None-Match"] == '"1"'
    feed(site, "two", "three", etag='"2"')
    poll()
    assert sorted(listed(owner)) == ["one", "three", "two"]

    sources.set_polling(caller=owner.caller, uid=Source.objects.get().uid, minutes=0)
    visits = len(site.visits)
    poll()
    assert len(site.visits) == visits


def test_polling_does_not_bring_back_what_was_erased(owner, site):
    first = fetch(owner, url=feed(site, "one"))
    owner.call("memory_delete", id=first["report"]["ids"][0])
    feed(site, "one", "two")
    poll()
    assert listed(owner) == ["two"]


def test_a_passing_failure_is_tried_again_and_a_lasting_one_is_named(owner, site):
    job = fetch(owner, url=site.serve("/busy", status=503))
    assert job["status"] == "queued"
    site.serve("/busy", page("The pier is open."))
    assert finish(owner, job)["added"] == 1
    assert "404" in fetch(owner, url=site.serve("/gone", status=404))["error"]


def test_a_saved_search_gathers_its_results(owner, site, settings):
    def results(*names):
        found = [{"url": site.serve(f"/{n}", page(f"About {n}.")), "title": n} for n in names]
        settings.SEARXNG_URL = site.searxng([each | {"content": ""} for each in found])

    results("ferns", "moss")
    assert fetch(owner, search="shade plants")["source"] == "search: shade plants"
    results("moss", "ivy")
    poll()
    assert sorted(listed(owner)) == ["About ferns.", "About ivy.", "About moss."]


def test_a_summary_is_marked_and_is_erased_with_what_it_was_written_from(owner, site, llm):
    llm.say("Calm crossings reach Skarra.")
    job = fetch(owner, url=site.serve("/ferry", page(LONG)), summarize=True)
    [summary] = owner.call("memory_list", kinds=["summary"])["items"]
    assert (summary["text"], summary["evidence"]) == ("Calm crossings reach Skarra.", "inferred")
    owner.call("memory_delete", id=job["report"]["ids"][0])
    assert tables_holding("Skarra") == []


@pytest.mark.parametrize("fault", ["invents", "is down"])
def test_the_text_is_stored_when_the_model_fails(owner, site, llm, fault):
    llm.say("The ferry to Skarra costs 40 crowns.")
    llm.down = fault == "is down"
    job = fetch(owner, url=site.serve("/ferry", page(LONG)), summarize=True)
    assert (job["status"], job["added"], len(job["warnings"])) == ("done", 1, 1)
    assert Rejection.objects.exists() == (fault == "invents")
