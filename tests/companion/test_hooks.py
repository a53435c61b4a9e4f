"""`fernery hook` as a process, against the web application."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from companion.models import Event
from fernery.companion.destination import Destination, is_locked
from fernery.companion.settings import Settings
from memory.models import Memory
from tests.fakes.proxy import FlakyProxy
from tests.support.companion import (
    HOOK,
    PATIENT_HOOK,
    Agent,
    make_repository,
    settle,
    state,
    until,
    waiting,
)

FILES = {
    "shop/prices.py": "def total(items):\n    return sum(items)\n\n\ndef tax(sum):\n    return 0\n",
    "shop/views.py": "from shop.prices import total\n" + "def view():\n    total([])\n" * 250,
}
FAILURE = "E   ModuleNotFoundError: No module named 'yaml'\n1 error in {}s"
PASSES = "".join(f"tests/test_shop.py::test_{n} PASSED\n" for n in range(200))
SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def shop(tmp_path, companion_home, sdk):
    return make_repository(tmp_path / "shop", FILES, f"https://{SECRET}@example.com/acme/shop.git")


def test_a_failure_on_one_day_is_a_lesson_on_the_next_and_not_in_another_repository(shop, tmp_path):
    monday = Agent(shop)
    assert 'collection "repo/example.com/acme/shop"' in monday.start()
    monday.prompt("Round the totals")
    assert not monday.fail("pytest tests", FAILURE.format(0.31))
    monday.run("cat requirements.txt", "django")
    monday.run(f"TOKEN={SECRET} pip install pyyaml")
    monday.run("pytest -q tests", "3 passed")
    monday.edit("shop/prices.py", "return sum(items)", "return round(sum(items))")
    monday.stop("Totals are rounded.\n```python\nreturn round(sum(items))\n```")
    settle()
    lesson, note = Memory.objects.order_by("pk")
    assert "What worked: running `TOKEN=[redacted:github_token] pip install pyyaml`." in lesson.text
    assert note.text == (
        "Asked: Round the totals. Edited shop/prices.py (total). Outcome: Totals are rounded."
    )
    assert [tag[:7] for tag in note.tags] == ["fn:shop", "commit:"]

    # Another clone, on another machine.
    clone = make_repository(tmp_path / "clone", FILES, "git@example.com:Acme/shop")
    tuesday, elsewhere = Agent(clone), Agent(make_repository(tmp_path / "blog", FILES))
    assert "Round the totals" in tuesday.start()
    assert "pip install pyyaml" in tuesday.prompt("The tests fail on importing yaml")
    assert "pip install pyyaml" in tuesday.fail("cd . && python -m pytest", FAILURE.format(1.7))
    told = elsewhere.start() + elsewhere.prompt("The tests fail on importing yaml")
    told += elsewhere.fail("pytest tests", FAILURE.format(0.31))
    assert ("pyyaml" in told, "totals" in told) == (False, False)
    settle()
    assert "stale" in Memory.objects.get(pk=note.pk).tags, "The clone has the old `total`."


def test_what_is_captured_while_the_server_is_away_arrives_later_and_once(
    shop, sdk, owner, monkeypatch
):
    rule = {"type": "procedural", "tags": ["mandatory"], "collection": "global"}
    sdk.call("memory_add", text="Never push to main.", **rule)
    with FlakyProxy(sdk.url) as proxy:
        monkeypatch.setenv("FERNERY_URL", proxy.url)
        Agent(shop).start()
        settle()
    agent = Agent(shop)
    assert "Never push to main." in agent.start()
    agent.fail("make", "make: cc: command not found")
    agent.run(f"apt-get install gcc --token {SECRET}")
    agent.run("make")
    until(lambda: not waiting("captured"))
    assert SECRET not in "".join(each.read_text() for each in waiting("ready"))
    assert not Memory.objects.filter(kind="lesson").exists()

    with FlakyProxy(sdk.url, port=int(proxy.url.rpartition(":")[2])):
        until(lambda: not any(map(is_locked, state().glob("servers/*/worker.lock"))))
        monkeypatch.setenv("FERNERY_API_KEY", owner.new_key())
        agent.stop()
        settle()
    assert Memory.objects.get(kind="lesson").metadata == {"times": 1}


@pytest.mark.parametrize(
    "said", [b"", b"\xff{", b"[]", b'{"hook_event_name": "PostToolUse"}', None]
)
def test_bad_input_and_a_silent_server_never_fail_a_hook(companion_home, tmp_path, said):
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "1", "cwd": str(tmp_path)}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        ran = subprocess.run(
            HOOK,
            input=json.dumps(prompt).encode() if said is None else said,
            env=os.environ | {"FERNERY_URL": url, "FERNERY_API_KEY": "fr_1"},
            capture_output=True,
            timeout=60,
        )
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")


def test_hooks_find_a_local_memory_only_while_its_bridge_runs(companion_home):
    program = (
        "from fernery.companion.destination import Destination\n"
        "Destination('').announce('http://127.0.0.1:1', 'fr_1'); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as bridge:
        bridge.stdout.readline()
        assert Destination("").server == ("http://127.0.0.1:1", "fr_1")
        assert Destination("/elsewhere").server is None
        bridge.communicate(b"\n")
    assert Destination("").server is None


def test_a_hook_loads_only_the_standard_library():
    modules = ", ".join(
        f"fernery.companion.{name}" for name in ("hook", "asking", "shell", "tools", "hints")
    )
    program = (
        f"import sys; before = set(sys.modules); import {modules}, fernery.code.graph\n"
        "print({m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "{'fernery'}\n"


def test_output_is_shortened_and_uploaded_only_on_request(shop, companion_home):
    agent = Agent(shop)
    assert not agent.run("pytest", "3 passed")
    output = agent.run("pytest -v", PASSES)["updatedToolOutput"]
    assert output.keys() == {"stdout", "stderr", "interrupted"}
    assert Path(output["stdout"].split("All of it: ")[1].strip("]\n")).read_text() == PASSES
    settle()
    (companion_home / "companion.toml").write_text("upload_output = true")
    agent.run("pytest -vv", f"{PASSES}export GITHUB_TOKEN={SECRET}\n")
    settle()
    private, shared = Event.objects.order_by("at")
    assert (private.subject, private.before, private.saved > 1500) == ("pytest", "", True)
    assert shared.before == f"{PASSES}export GITHUB_TOKEN=[redacted:github_token]\n"


def test_an_unchanged_read_is_answered_briefly_but_never_twice_or_after_compaction(shop):
    agent = Agent(shop)

    def is_spared(content=PASSES):
        response = {"type": "text", "file": {"filePath": "a", "content": content, "numLines": 9}}
        return "updatedToolOutput" in agent.use("Read", {"file_path": "a"}, response)

    assert [is_spared(), is_spared(), is_spared(), is_spared(PASSES + "x")] == [0, 1, 0, 0]
    agent.start("compact")
    assert not is_spared(PASSES + "x")


def test_a_nudge_comes_once_and_a_bounded_snapshot_crosses_a_compaction(shop):
    agent = Agent(shop)
    agent.prompt("Make the tax right. " + "Please. " * 900)
    agent.edit("shop/prices.py", "return 0", "return 1")
    agent.fail("pytest", "AssertionError: tax is 1")
    agent.used = 800
    assert "80% full" in agent.run("ls")["additionalContext"]
    assert not agent.run("ls")
    agent.hook("PreCompact", trigger="auto", custom_instructions=None)
    restored = agent.start("compact").partition("before the context was compacted")[2]
    assert all(each in restored for each in ("Make the tax right", "shop/prices.py", "tax is 1"))
    assert len(restored) < 2_500


def test_the_graph_hints_at_large_files_definitions_and_dependents(shop):
    agent = Agent(shop)
    agent.start()
    settle()
    read = {"type": "text", "file": {"content": "x", "numLines": 501}}
    told = [
        agent.use("Read", {"file_path": str(shop / "shop/views.py")}, read),
        agent.run("grep -rn 'def total' ."),
        agent.edit("shop/prices.py", "return 0", "return 1"),
    ]
    wanted = ["code_skeleton", "total is defined at shop/prices.py:1", "imported by shop/views.py"]
    assert all(a in b["additionalContext"] for a, b in zip(wanted, told, strict=True))
    assert not agent.edit("shop/prices.py", "return 1", "return 2")


def test_every_part_can_be_switched_off(shop, companion_home):
    switches = [name for name, value in Settings()._asdict().items() if value is True]
    text = "".join(f"{name} = false\r\n" for name in switches if name != "enabled")
    (companion_home / "companion.toml").write_text(text + "brevity = true", "utf-16")
    agent = Agent(shop)
    assert agent.start().startswith('<fernery what="brevity">')
    agent.used = 900
    told = [agent.prompt("Go"), agent.fail("make", "error: no"), agent.run("npm ci", PASSES)]
    told += [agent.edit("shop/prices.py", "0", "1"), agent.run("make"), agent.stop()]
    assert not any([*told, *waiting(), Event.objects.exists(), (state() / "graphs").exists()])
    (companion_home / "companion.toml").write_text(f"ignore = ['{shop.parent}']")
    assert not Agent(shop).start()
    (companion_home / "companion.toml").write_text("compres = false")
    said = json.dumps({"hook_event_name": "SessionStart"})
    warned = subprocess.run(PATIENT_HOOK, input=said, capture_output=True, text=True).stdout
    assert "'compres' is none of" in json.loads(warned)["systemMessage"]
