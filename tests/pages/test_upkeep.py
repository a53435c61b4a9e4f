"""The Upkeep page, and its settings."""

import pytest

from memory.models import Job, Space
from memory.pages.jobs import listing
from tests.pages.markup import words
from tests.support.memory import work
from tests.support.upkeep import KILN, made, talk

pytestmark = pytest.mark.usefixtures("hashed")

MARKUP = "I sell <img src=x onerror=alert(1)> stoneware."


def finished(web, address, **fields):
    page = web.post(address, fields).url
    assert "hx-trigger" in web.get(page).text
    work()
    return web.get(page)


def test_a_dry_run_a_run_and_its_undoing(web, outsiders_web, owner):
    assert "No runs this week" in words(web.get("/app/upkeep/"))
    talk(owner, [*KILN, ("Mira", MARKUP)])
    assert "Would make 1 episode." in words(finished(web, "/app/upkeep/start/", dry_run="true"))
    assert made(owner, "episode") == []
    report = finished(web, "/app/upkeep/start/")
    assert "Made 1 episode." in words(report)
    assert "&lt;img src=x" in report.text
    assert "kiln" in words(web.get(f"/app/memories/{made(owner, 'episode')[0]['id']}/"))
    undo = f"/app/upkeep/runs/{Job.objects.latest('pk').uid}/undo/"
    assert undo in report.text
    assert outsiders_web.post(undo).status_code == 404
    assert "Undo this run?" in words(web.get(undo))
    assert "Removed 1 memory" in words(finished(web, undo))
    assert "Undone" in words(web.get("/app/upkeep/"))


def test_the_settings_are_saved_or_refused(web, owner):
    space = Space.objects.filter(pk=owner.caller.space.pk)
    assert "Days unused" in words(web.get("/app/settings/"))
    refused = web.post("/app/settings/upkeep/", {"archive_after_days": -1})
    assert "greater than or equal to 0" in words(refused)
    assert space.values_list("consolidates", "archive_after_days").get() == (True, None)
    web.post("/app/settings/upkeep/", {"archive_after_days": 90})
    assert space.values_list("consolidates", "archive_after_days").get() == (False, 90)


def test_runs_are_not_listed_among_the_jobs_of_sources(owner):
    owner.call("memory_maintain")
    for show in ("all", "incoming", "transfers", "pressing"):
        assert listing(owner.caller, show)["rows"] == []
