"""A coding agent that calls the real `fernery hook`, and events for the server alone."""

import json
import os
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from typing import get_type_hints

import pytest
from claude_agent_sdk import types
from django.utils import timezone
from pydantic import TypeAdapter

from companion.models import Event, Injection, Proposal
from fernery.companion import repository
from fernery.companion.destination import is_locked

SHOP = "repo/example.com/acme/shop"
HOOK = [sys.executable, "-P", "-m", "fernery", "hook"]
_numbers = count()


def report(person, kind, repository=SHOP, **fields):
    event = {"id": f"event-{next(_numbers)}", "kind": kind, "at": timezone.now().isoformat()}
    return person.call("companion_report", repository=repository, events=[event | fields])


def learn(person, **fields):
    usual = {"signature": "s1", "subject": "pytest", "outcome": "No module named 'yaml'"}
    return report(person, "lesson", **usual | {"steps": ["pip install pyyaml"]} | fields)


def admin_rows(owner, text="pytest"):
    """One of each model, and the ids that addresses take."""
    learn(owner, subject=text)
    learn(owner, subject=text, anchors=["file:a.py"], digests={"file:a.py": "1"})
    report(owner, "compressed", subject=text, strategy="tests", before=text, after=text)
    Injection.objects.create(memory=Proposal.objects.get().lesson)
    return {"proposal": Proposal.objects.get().uid, "output": Event.objects.last().uid}


def git(folder, *words):
    named = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *named, *words], cwd=folder, check=True, capture_output=True)


def make_repository(folder, files=(), origin=None):
    folder.mkdir(parents=True)
    git(folder, "init", "-q")
    for name, text in dict(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if origin:
        git(folder, "remote", "add", "origin", origin)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Begin", "--allow-empty")
    return folder


def until(holds, seconds=60):
    ends = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < ends
        time.sleep(0.05)


def state():
    return Path(os.environ["FERNERY_CONFIG_DIR"], "state")


def waiting(box="*"):
    return [p for p in state().glob(f"servers/*/{box}/[!.]*") if p.parent.name != "rules"]


def settle():
    """Until all that was captured has reached the server."""
    until(lambda: not waiting("captured") and not waiting("ready"))


class Agent:
    """What goes in and what comes out are checked against Claude Code's own types."""

    def __init__(self, folder):
        self.folder, self.session = folder, f"session-{next(_numbers)}"
        self.collection, self.used = repository.find(folder).collection, 0

    def hook(self, event, **fields):
        said = {"session_id": self.session, "transcript_path": "", "cwd": str(self.folder)}
        said |= {"hook_event_name": event, **fields}
        if shape := getattr(types, f"{event}HookInput", None):
            assert check(said, shape) <= {"last_assistant_message"}
        said["context_window"] = {"context_window_size": 1000, "used_tokens": self.used}
        ran = subprocess.run(PATIENT_HOOK, input=json.dumps(said), capture_output=True, text=True)
        failure = state() / "last-error.txt"
        assert not failure.exists(), failure.read_text()
        assert (ran.returncode, ran.stderr) == (0, "")
        output = json.loads(ran.stdout)["hookSpecificOutput"] if ran.stdout else {}
        if output and (shape := getattr(types, f"{event}HookSpecificOutput", None)):
            assert not check(output, shape)
        return output

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source).get("additionalContext", "")

    def prompt(self, text):
        return self.hook("UserPromptSubmit", prompt=text).get("additionalContext", "")

    def use(self, tool, given, response):
        return self.hook(
            "PostToolUse", tool_name=tool, tool_input=given, tool_response=response, tool_use_id="1"
        )

    def run(self, command, printed=""):
        response = {"stdout": printed, "stderr": "", "interrupted": False}
        return self.use("Bash", {"command": command}, response)

    def fail(self, command, printed):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "1"}
        told = self.hook("PostToolUseFailure", **call, error=f"Exit code 1\n{printed}")
        return told.get("additionalContext", "")

    def edit(self, name, old, new):
        path = self.folder / name
        path.write_text(path.read_text().replace(old, new))
        return self.use("Edit", {"file_path": str(path), "old_string": old, "new_string": new}, {})

    def stop(self, answer=""):
        return self.hook("Stop", stop_hook_active=False, last_assistant_message=answer)


PATIENT_HOOK = [
    *HOOK[:2],
    "-c",
    "from fernery.companion import hook, moment\n"
    "hook.DEADLINE_SECONDS = moment.SERVER_SECONDS = 60\n"
    "hook.run([])",
]
"""The same, but for its deadlines, which a busy test machine would miss."""


def check(value, shape):
    """Gives the keys that the shape lacks."""
    hints = get_type_hints(shape)
    assert shape.__required_keys__ <= value.keys()
    for name in value.keys() & hints.keys():
        TypeAdapter(hints[name]).validate_python(value[name], strict=True)
    return value.keys() - hints.keys()


@pytest.fixture
def companion_home(tmp_path, monkeypatch):
    """Its workers have left by the end of the test."""
    monkeypatch.setenv("FERNERY_CONFIG_DIR", str(folder := tmp_path / "settings"))
    folder.mkdir()
    yield folder
    until(lambda: not any(map(is_locked, folder.glob("state/servers/*/worker.lock"))))
