"""Files and waiting, through a real server and its worker."""

import signal
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import httpx2
import pytest

from core import limits
from tests.support.server import eventually
from tests.support.thorough import thorough


def connect(server):
    headers = {"X-API-Key": server.key(f"{uuid4().hex}@example.com")}
    return httpx2.Client(base_url=f"{server.url}/api/v1/", headers=headers, timeout=120)


@pytest.fixture(scope="module")
def http(server):
    with connect(server) as client:
        yield client


def upload(http, name, content, headers=None, **fields):
    files = {"file": (name, content)}
    return http.post("memory_ingest", files=files, data={"wait": 90, **fields}, headers=headers)


def test_a_multipart_file_is_loaded_before_the_call_answers(http):
    reply = upload(http, "fähre.txt", b"The ferry leaves at 07:10.", tags=["a", "b"]).json()
    assert (reply["data"]["status"], reply["data"]["added"]) == ("done", 1)
    [hit] = http.post(
        "memory_recall", json={"query": "When is the boat?", "tags": ["a", "b"]}
    ).json()["data"]["hits"]
    assert hit["source"] == "fähre.txt"

    [source] = [
        each for each in http.get("sources/").json()["results"] if each["name"] == "fähre.txt"
    ]
    assert (source["format"], source["memories"]) == ("text", 1)
    assert http.post(f"sources/{source['id']}/refresh/").status_code == 400
    assert http.delete(f"sources/{source['id']}/").json() == {"deleted": 1}
    assert http.get(f"sources/{source['id']}/").status_code == 404


def test_a_repeat_with_an_idempotency_key_follows_the_same_job(http):
    once = {"Idempotency-Key": "one"}
    first, again = (upload(http, "gate.txt", b"The gate is green.", once).json() for _ in range(2))
    assert first["data"] == again["data"]
    assert first["data"]["status"] == "done"
    assert upload(http, "gate.txt", b"The gate is blue.", once).status_code == 409


def test_a_file_may_be_larger_than_a_json_body_but_only_with_a_key(http, server):
    content = b"The shed is red.\n" + b" " * 63 * (limits.BODY_BYTES // 64) + b"\n" * (1 << 20)
    assert upload(http, "wide.txt", content, wait=0).status_code == 200
    stranger = httpx2.post(f"{server.url}/api/v1/memory_ingest", files={"file": ("a", b"b")})
    assert stranger.status_code == 401


@pytest.mark.parametrize("files", [{"other": ("a", b"b")}, [("file", ("a", b"b"))] * 2])
def test_one_part_named_file_is_expected(http, files):
    assert "one file a call" in http.post("memory_ingest", files=files).json()["error"]["message"]


@thorough
def test_waiting_calls_hold_no_thread_and_a_killed_worker_loses_nothing(new_server):
    server = new_server({"FERNERY_EMBEDDER": "hash", "FERNERY_DATABASE_POOL": "4"})
    server.start()
    rows = "plot,crop\n" + "".join(f"{number},leeks\n" for number in range(6000))
    with connect(server) as http, ThreadPoolExecutor(8) as pool:
        job = {"id": upload(http, "plots.csv", rows.encode(), wait=0).json()["data"]["job_id"]}
        eventually(lambda: http.post("memory_job", json=job).json()["data"]["added"])
        for process in server.processes():
            if process.cmdline()[-1:] == ["worker"]:
                process.send_signal(signal.SIGKILL)
        waiting = [pool.submit(http.post, "memory_job", json=job | {"wait": 110}) for _ in range(8)]
        assert 0 < http.post("memory_stats").json()["data"]["memories"] < 6000
        assert {each.result().json()["data"]["added"] for each in waiting} == {6000}
        assert http.post("memory_stats").json()["data"]["memories"] == 6000
