import logging
import re
import socket

import httpx2
import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from accounts import services
from core.handling import handling
from memory import tasks
from memory.models import Collection, Job
from operations import logs, problems, pulse, rates
from operations.asgi import Observed
from tests.support.ingest import finish, send

# In pieces, because a traceback quotes lines of source, and a literal is known to be harmless.
MARKER = "".join(["zq", "marker"])
KEY = "fr_" + "aB3dE5" * 7

ours, theirs = logging.getLogger("memory.test"), logging.getLogger("library")


def test_a_database_error_is_told_by_its_code_and_constraint(owner, log):
    Collection.objects.create(space=owner.user.space, name=MARKER)
    with pytest.raises(IntegrityError, match=MARKER) as twice, transaction.atomic():
        Collection.objects.create(space=owner.user.space, name=MARKER)
    with pytest.raises(Exception, match=MARKER) as cast, transaction.atomic():
        connection.cursor().execute("SELECT %s::int", [MARKER])
    for error in (twice.value, cast.value):
        ours.error("Failed: %s", error, exc_info=error)
    assert MARKER not in log.text
    first, second = log.lines(logger="memory.test")
    assert (
        "UniqueViolation (SQLSTATE 23505, memory_collection, collection_name)" in first["message"]
    )
    assert "SQLSTATE 22P02" in second["traceback"]


def test_a_cause_is_kept_when_no_user_can_have_written_it(log, tmp_path):
    def literal():
        raise ValueError("The index is out of step.")

    def refused():
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            httpx2.get(f"http://127.0.0.1:{unheard.getsockname()[1]}/{MARKER}", trust_env=False)

    for failing in (literal, refused, (tmp_path / MARKER).read_text, lambda: {}[MARKER]):
        try:
            failing()
        except Exception as error:
            ours.warning("%r", error)
    said = [line["message"] for line in log.lines(logger="memory.test")]
    assert "ValueError (The index is out of step.)" in said[0]
    assert "(Connection refused)" in said[1]
    assert "FileNotFoundError (No such file or directory)" in said[2]
    assert "KeyError" in said[3]
    assert MARKER not in log.text


def test_addresses_keys_and_a_librarys_strings_are_left_out(log):
    ours.warning("At %s with %s", f"https://u:{MARKER}@example.com/{MARKER}?a={MARKER}", KEY)
    theirs.warning("Got %s, %d bytes", MARKER, 12)
    theirs.warning("Got %(what)r", {"what": {"text": MARKER}})
    theirs.warning(f"Got {MARKER}")
    theirs.warning(ValueError(MARKER))
    theirs.warning("Shutting down")
    assert MARKER not in log.text
    assert KEY not in log.text
    said = [line["message"] for line in log.lines(level="warning")]
    assert said[:2] == ["At https://example.com/… with [redacted:fernery_key]", "Got …, 12 bytes"]
    assert said[3].startswith("A message from test_logs.py, line ")
    assert said[4:] == ["ValueError", "Shutting down"]


def test_half_a_surrogate_pair_does_not_lose_the_line():
    record = logging.makeLogRecord({"name": "memory", "msg": "Half: %s", "args": ("\ud800",)})
    record.levelname = "WARNING"
    assert '"Half: ?"' in logs.JsonFormatter().format(record)


def test_a_job_logs_under_the_request_that_started_it(owner, hashed, log, monkeypatch):
    monkeypatch.setitem(tasks.JOB_HANDLERS, Job.Kind.INGEST, lambda turn: int(turn.job.name))
    with handling("0123456789abcdef"):
        started = send(owner, "The shed is red.", f"{MARKER}.txt")
    finish(owner, started)
    line = log.lines(level="error")[0]
    assert (line["request_id"], line["job_id"]) == ("0123456789abcdef", started["job_id"])
    assert "[0123456789abcdef]" in log.plain.getvalue()
    assert MARKER not in log.text
    pulse.flush("worker")
    [problem] = problems.recent()
    assert (problem.cause, problem.role, problem.job_id) == ("ValueError", "worker", line["job_id"])
    assert rates.recent().failed == problem.count


def test_every_door_names_its_requests_and_logs_no_text(
    new_web_app, owner, log, break_tool, monkeypatch
):
    def down(caller, args):
        raise OperationalError(MARKER)

    url = new_web_app(around=Observed).url
    link = services.login_link(email=owner.user.email)
    headers = {"Authorization": f"Bearer {owner.key}", "Accept": "application/json"}
    with httpx2.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as http:

        def by_mcp(tool, **arguments):
            call = {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
            return http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, **call})

        fine = [by_mcp("memory_add", text=MARKER), http.get(f"/{MARKER}?q={MARKER}")]
        break_tool("memory_add", lambda caller, args: int(args.text))
        break_tool("memory_recall", down)
        monkeypatch.setattr("accounts.services.links._live", lambda token: int(token))
        failed = [
            http.post("/api/v1/memory_add", json={"text": MARKER}),
            by_mcp("memory_add", text=MARKER),
            http.post("/api/v1/memory_recall", json={"query": MARKER}),
            http.get(link),
        ]
        proxys = "550e8400-e29b-41d4-a716-446655440000"
        kept, replaced = (
            http.get("/healthz", headers={"X-Request-ID": given}).headers["X-Request-ID"]
            for given in (proxys, MARKER * 3)
        )

    assert kept == proxys
    assert re.fullmatch("[0-9a-f]{16}", replaced)
    assert [reply.status_code for reply in fine + failed] == [200, 404, 500, 200, 503, 500]
    for reply in failed:
        named = reply.headers["X-Request-ID"]
        assert named in reply.text
        assert {line["level"] for line in log.lines(request_id=named)} & {"error", "warning"}
    [access] = log.lines(request_id=failed[0].headers["X-Request-ID"], status=500)
    assert (access["method"], access["route"]) == ("POST", "api-tool")
    pulse.flush()
    assert rates.recent() == (4, 6)
    recorded = problems.recent()
    assert {each.request_id for each in recorded} == {r.headers["X-Request-ID"] for r in failed}
    for secret in (MARKER, owner.key, link.split("/")[-2]):
        assert secret not in log.text + repr(recorded)
