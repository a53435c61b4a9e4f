"""Metrics and the status page."""

import logging
import os
import warnings
from contextlib import suppress

import pytest
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from core.errors import FerneryError
from operations import counting, pulse
from tests.pages.markup import words
from tests.support.ingest import send

TOKEN = "a-token-for-the-tests"


@pytest.fixture
def scrape(settings, db):
    settings.METRICS_TOKEN = TOKEN

    def read():
        reply = Client().get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
        return {
            (sample.name.removeprefix("fernery_"), *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(reply.text)
            for sample in family.samples
        }

    return read


def test_metrics_need_their_own_token(client, owner, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = TOKEN
    for given in ("", f"Bearer {owner.key}", f"Basic {TOKEN}", "Bearer é"):
        assert client.get("/metrics", headers={"Authorization": given}).status_code == 401


def test_metrics_tell_of_calls_and_queues_in_bounded_labels(scrape, owner, hashed):
    owner.call("memory_add", text="The ferry is blue.")
    send(owner, "The shed is red.", "shed.txt")
    for number in range(3):
        counting.count_request("rest", f"ODD{number}", 405, 0.03)
        with suppress(FerneryError):
            owner.call(f"invented_{number}")
    found = scrape()
    assert found["tool_calls_total", "page", "ok", "memory_add"] == 1
    assert found["tool_calls_total", "page", "not_found", "unknown"] == 3
    assert found["http_requests_total", "rest", "other", "405"] == 3
    buckets = [
        found["http_request_duration_seconds_bucket", "rest", le] for le in ("0.025", "0.05")
    ]
    assert buckets == [0, 3]
    assert found["http_request_duration_seconds_sum", "rest"] == pytest.approx(0.09)
    assert found["queue_waiting", "ingest", "jobs"] == found[("memories",)] == 1
    assert found["queue_waiting", "export", "jobs"] == 0
    assert "invented" not in str(found)


def test_processes_add_up_and_a_fork_repeats_nothing(scrape):
    counting.count_request("mcp", "POST", 200, 0.01)
    for _ in range(2):
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = os.fork()
        if child == 0:
            try:
                counting.count_request("mcp", "POST", 200, 0.01)
                pulse.Pulse("worker").beat()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
    for found in (scrape(), scrape()):
        assert found["http_requests_total", "mcp", "POST", "200"] == 3
        assert (found["processes", "worker"], found["processes", "beat"]) == (2, 0)


def test_counts_outlast_an_outage_of_redis(scrape, staff, settings, tmp_path):
    working, settings.REDIS_URL = settings.REDIS_URL, f"unix://{tmp_path}/none.sock"
    counting.count_request("rest", "POST", 200, 0.01)
    assert (scrape()["up", "redis"], scrape()["up", "database"]) == (0, 1)
    assert "Needs attention: Redis." in words(staff.get("/admin/status/"))
    settings.REDIS_URL = working
    assert scrape()["http_requests_total", "rest", "POST", "200"] == 1


def test_the_status_page_shows_services_queues_and_each_error_once(staff, owner, hashed):
    send(owner, "The shed is red.", "shed.txt")
    for role in ("web", "worker", "upkeep"):
        for attempt in range(3):
            try:
                int(f"zqmarker{attempt}")
            except ValueError:
                logging.getLogger("memory.test").exception("<b>Counting</b> failed.")
        pulse.Pulse(role).beat()
    page = staff.get("/admin/status/")
    assert "Needs attention: Beat." in words(page)
    assert [(each.kind, each.waiting) for each in page.context["queues"]] == [("ingest", 1)]
    assert "<b>Counting</b> failed. · upkeep · 9 times" in words(page)
    assert "zqmarker0" not in page.text


def test_the_status_page_is_for_staff_who_may_see_jobs(client, owner):
    client.force_login(owner.user)
    assert client.get("/admin/status/").status_code == 302
    owner.user.is_staff = True
    owner.user.save()
    assert client.get("/admin/status/").status_code == 403
