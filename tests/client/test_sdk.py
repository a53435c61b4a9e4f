"""Both clients: retries, errors, pages, uploads, profiles, and what a type checker sees."""

import asyncio
import inspect
import io
import json
import os
import subprocess
import sys

import pytest

from fernery import AsyncClient, Client, errors, exchanges
from fernery.connection import Connection
from fernery.functions import Functions
from fernery.profiles import Profile, Profiles, location
from memory.models import Job, Memory
from tests.fakes.proxy import LOSE, STALL, FlakyProxy
from tests.support.sdk import ROOT, run_examples


class Awaited:
    """An `AsyncClient` that is used as a `Client`, so that one test holds both to the same."""

    def __init__(self, runner, client):
        self._runner, self._client = runner, client

    def __getattr__(self, name):
        async def call(*arguments, **named):
            made = getattr(self._client, name)(*arguments, **named)
            return [each async for each in made] if inspect.isasyncgen(made) else await made

        return lambda *arguments, **named: self._runner.run(call(*arguments, **named))


@pytest.fixture
def proxy(sdk, monkeypatch):
    monkeypatch.setattr(exchanges, "_FIRST_PAUSE_SECONDS", 0)
    with FlakyProxy(sdk.url) as started:
        yield started


@pytest.fixture(params=["sync", "async"])
def connect(request, proxy):
    with asyncio.Runner() as runner:
        if request.param == "sync":
            yield lambda **options: Client(proxy.url, **options)
        else:
            yield lambda **options: Awaited(runner, AsyncClient(proxy.url, **options))


def test_a_write_whose_answer_is_lost_is_done_once(connect, proxy):
    client = connect()
    uid = client.add("The ferry is blue.").data["id"]
    proxy.faults, proxy.seen = [LOSE, (502, {})], []
    corrected = client.correct(uid, "The ferry is red.")
    assert (len(proxy.seen), len(set(proxy.seen)), Memory.objects.count()) == (3, 1, 2)
    assert client.get(corrected.data["id"]).data["text"] == "The ferry is red."
    assert proxy.seen[-1] is None

    progress, proxy.faults = [], [LOSE]
    file = io.BytesIO(b"A line.\n" * 20_000)
    client.upload(
        "memory_ingest", file, filename="a.txt", wait=0, progress=lambda *at: progress.append(at)
    )
    assert Job.objects.count() == 1
    assert (progress.count((0, 160_000)), progress[-1]) == (2, (160_000, 160_000))


def test_reports_and_resources_are_written_once_and_a_pipe_is_refused(connect, proxy):
    client = connect()
    for write in (
        lambda: client.resource("post", "agents", name="scout"),
        lambda: client.report({"agent": "scout", "action": "search"}),
    ):
        proxy.faults, proxy.seen = [LOSE], []
        write()
        assert proxy.seen[0]
        assert proxy.seen == [proxy.seen[0]] * 2
    reading, writing = os.pipe()
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe, pytest.raises(errors.InvalidArgument, match="can seek"):
        client.upload("memory_ingest", pipe, filename="a.txt")


def test_what_cannot_pass_or_would_take_too_long_is_not_retried(connect, proxy):
    client = connect(timeout=0.5)
    for faults, call, error, tries in [
        ([], lambda: client.get("nosuchmemory"), errors.NotFound, 1),
        ([], lambda: client.add(" "), errors.InvalidArgument, 1),
        ([(503, {})] * 3, client.stats, errors.Unavailable, 3),
        ([(503, {"Retry-After": "600"})], client.stats, errors.Unavailable, 1),
        ([STALL], client.stats, errors.TimedOut, 1),
        ([LOSE], lambda: client.resource("DELETE", "agents/none"), errors.Unreachable, 1),
    ]:
        proxy.faults, proxy.seen = faults, []
        with pytest.raises(error):
            call()
        assert len(proxy.seen) == tries, error


def test_pages_are_followed_and_null_differs_from_omitted(connect):
    client = connect()
    made = client.add_many([{"text": f"Plot {n} is fenced", "title": "Plots"} for n in range(5)])
    assert len({each["id"] for each in client.memories(limit=2)}) == 5
    uid = made.data["results"][0]["id"]
    assert client.update(uid, kind="note").data["title"] == "Plots"
    assert client.update(uid, title=None).data["title"] is None
    for name in "abc":
        client.resource("POST", "agents", name=name)
    assert sorted(each["name"] for each in client.resources("agents", page_size=2)) == list("abc")


def test_the_two_clients_take_the_same_arguments():
    for name, method in inspect.getmembers(Client, inspect.isfunction):
        if not name.startswith("_") or name == "__init__":
            twin = inspect.signature(getattr(AsyncClient, name))
            assert inspect.signature(method).parameters == twin.parameters, name


def test_a_type_checker_sees_mistakes(tmp_path):
    lines = [
        "from fernery import Client",
        "best: str = Client().recall('boat', k=3, types=['semantic']).data['hits'][0]['text']",
        "Client().recall('boat', k='3')",
        "Client().add('A fact', colection='a')",
        "Client().add('A fact').data['nothing']",
    ]
    (tmp_path / "use.py").write_text("\n".join(lines))
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--no-site-packages",
        "--follow-imports=silent",
        "use.py",
    ]
    found = subprocess.run(
        command,
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(ROOT / "client")},
        capture_output=True,
        text=True,
    ).stdout
    assert [line.split(":")[1] for line in found.splitlines() if "error:" in line] == list("345")


def test_a_profiles_key_goes_only_to_its_own_server(monkeypatch, tmp_path):
    monkeypatch.setenv("FERNERY_CONFIG_DIR", str(tmp_path))
    home, work = Profile("http://127.0.0.1:1", "fr_home"), Profile("http://127.0.0.1:2", "fr_work")
    Profiles({"home": home, "work": work}, "home").save()
    assert location().stat().st_mode & 0o077 == 0
    assert Connection.find() == Connection.find(home.url + "/") == Connection(home.url, "fr_home")
    with pytest.raises(errors.NotConfigured):
        Connection.find(work.url)
    monkeypatch.setenv("FERNERY_URL", "http://127.0.0.1:3")
    monkeypatch.setenv("FERNERY_API_KEY", "fr_other")
    assert Connection.find().api_key == "fr_other"
    assert Connection.find(profile="work") == Connection(work.url, "fr_work")
    with pytest.raises(errors.NotConfigured, match="home, work"):
        Connection.find(profile="play")


def test_functions_tell_the_model_what_it_can_mend(sdk, dead_url):
    functions = Functions(sdk)
    names = [each["function"]["name"] for each in functions.schemas()]
    assert ("memory_add" in names, "memory_delete" in names) == (True, False)
    assert "$ref" not in json.dumps(functions.schemas("anthropic"))
    uid = sdk.add("The hay is dry.").data["id"]
    assert functions.run("memory_delete", {"id": uid}).startswith("not_found")
    assert functions.run("memory_get", '{"id": ').startswith("invalid_argument")
    assert "The hay is dry." in functions.run("memory_get", json.dumps({"id": uid}))
    functions._client = Client(dead_url, retries=0)
    with pytest.raises(errors.Unreachable):
        functions.run("memory_stats", "")


def test_the_manuals_examples(client_env, monkeypatch, tmp_path, capsys):
    for name, value in client_env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text("The pier is closed in January.")
    assert run_examples("python")["job"].data["added"] == 1
    assert capsys.readouterr().out.count("07:10") >= 3
