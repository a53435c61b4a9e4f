"""Which runs of commands make a lesson, and which repository a folder is."""

import json
import subprocess
import sys

import pytest

from fernery.companion import hook, lessons, repository, shell, worker
from fernery.companion.destination import Destination
from fernery.companion.moment import Moment
from fernery.companion.session import Session, opened
from fernery.companion.settings import Settings
from tests.support.companion import git, make_repository


@pytest.fixture
def moment(companion_home, tmp_path):
    said = {"session_id": "1", "cwd": str(tmp_path), "tool_name": "Bash"}
    return Moment(said, Settings(), repository.find(tmp_path), Session(), Destination(""))


@pytest.mark.parametrize(
    ("failed", "then", "learned"),
    [
        ("pytest", ["pytest"], None),
        ("pytest -q", ["ls", "pytest -v | tail -5"], None),
        ("pytest", ["make db", "pytest tests/a.py"], None),
        ("pytest tests/a.py", ["make db", "pytest -k other"], None),
        ("grep -r nothing .", ["make db", "grep -r nothing ."], None),
        ("pytest", [*(f"make {n}" for n in "abcdefg"), "pytest"], None),
        ("pytest", ["pytest --version", "pytest --collect-only", "pytest -q unit"], None),
        ("cargo test -p a", ["cargo test -p b"], None),
        ("npm test", ["npm test -- cart"], None),
        ("python -c 'import a'", ["python -c 'import b'"], None),
        ("python - <<E\na\nE", ["make db", "python - <<E\nb\nE"], None),
        ("python -c 'import a'", ["make a", "python -c 'import a'"], ("", ["make a"])),
        ("pytest tests/a.py", ["make db", "git status", "pytest"], ("", ["make db"])),
        ("pytest", ["uv run pytest"], ("uv run pytest", [])),
        ("pytest", ["TZ=UTC pytest"], ("TZ=UTC pytest", [])),
        ("npm test", ["pnpm test"], ("pnpm test", [])),
        ("npm test", ["cd web && npm test"], ("cd web && npm test", [])),
        ("npm install", ["npm install --legacy-peer-deps"], ("npm install --legacy-peer-deps", [])),
        ("python run.py", ["python3 run.py"], ("python3 run.py", [])),
        ("make", ["python -c 'print(own_code)'", "make"], ("", ["python -c '…'"])),
        ("make", ["cat > a.c <<END\nint own_code;\nEND", "make"], ("", ["cat > a.c …"])),
    ],
)
def test_only_a_run_that_does_the_same_after_a_change_is_a_lesson(moment, failed, then, learned):
    lessons.note_failure(moment, failed, "sh: 1: tool: not found")
    for command in then:
        lessons.note_success(moment, command)
    events = [
        json.loads(each.read_text())["event"] for each in moment.destination.waiting("captured")
    ]
    assert [(each["instead"], each["steps"]) for each in events] == [learned] * bool(learned)


def test_a_signature_ignores_numbers_and_temporary_paths_but_not_names():
    def sign(command, output):
        return lessons.signature_of(command, lessons.cause_in(output))

    one = sign("pytest -x", "ok\nE   OSError: /tmp/a1/x is busy on port 8001\n1 failed in 2s")
    assert one == sign("python -m pytest", "E   OSError: /tmp/b/y is busy on port 9\n")
    assert sign("pytest", "KeyError: 'a'") not in (one, sign("pytest", "KeyError: 'b'"))


@pytest.mark.parametrize(
    ("command", "is_caught"),
    [
        ("cd web && npm test 2>&1", True),
        ("cargo build", True),
        ("rm -rf build", False),
        ("pytest &", False),
        ("pytest # all", False),
        ("pytest || exit 1", False),
        ("pytest <<END\nEND", False),
        ("pytest 'open", False),
        ("", False),
    ],
)
def test_only_plain_tests_and_builds_have_their_failure_caught(moment, command, is_caught):
    moment.given = {"command": command}
    shell.before(moment)
    assert bool(moment.output) == is_caught


def test_a_failure_behind_a_pipe_is_no_remedy(moment):
    lessons.note_failure(moment, "pytest", "KeyError: 'a'")
    moment.given = {"command": "pytest --no-header | tail -3"}
    shell.after(moment, {"stdout": "KeyError: 'a'\n1 failed in 0.1s"})
    assert not moment.destination.waiting("captured")


def test_a_commit_message_is_no_failure(moment):
    moment.given = {"command": "git commit -m 'Fix 2 errors\n\nWhy'"}
    shell.after(moment, {"stdout": "[main 3f2a9c1] Fix 2 errors"})
    assert not moment.session.failures


def test_a_caught_failure_is_noticed_without_a_line_break_and_told_if_out_of_sight(
    moment, tmp_path
):
    moment.given = {"command": "make"}
    (kept := tmp_path / "kept").write_text(f"{'x' * 3_000_000}{shell.FAILED}\n")
    shell.after(moment, {"stdout": "x", "persistedOutputPath": str(kept)})
    assert (shell.FAILED in moment.context[0], len(moment.session.failures)) == (True, 1)


def test_a_hook_that_runs_out_of_time_still_tells_of_the_failure(companion_home, tmp_path):
    (kept := tmp_path / "kept").write_text(shell.FAILED)
    said = {"hook_event_name": "PostToolUse", "session_id": "1", "cwd": str(tmp_path)}
    said |= {"tool_name": "Bash", "tool_input": {"command": "make"}}
    said["tool_response"] = {"persistedOutputPath": str(kept)}
    program = (
        "import signal; from fernery.companion import hook, shell; hook.DEADLINE_SECONDS = 60\n"
        "shell._whole_output = lambda _: signal.raise_signal(signal.SIGALRM); hook.run(['--local'])"
    )
    told = subprocess.check_output([sys.executable, "-c", program], input=json.dumps(said).encode())
    assert shell.FAILED in json.loads(told)["hookSpecificOutput"]["additionalContext"]


def test_code_that_cannot_be_read_costs_a_note_only_its_anchors(moment, monkeypatch):
    monkeypatch.setattr(worker.Code, "anchors_of", lambda *_: 1 / 0)
    moment.report("work", edits={"a.py": ["own_code"]})
    worker.work(moment.destination)
    [ready] = moment.destination.waiting("ready")
    assert ("a.py" in ready.read_text(), "own_code" in ready.read_text()) == (True, False)


def test_a_profile_with_another_key_has_another_queue(companion_home, monkeypatch):
    monkeypatch.setenv("FERNERY_PROFILE", "work")
    keys = iter("ab")
    monkeypatch.setattr("fernery.profiles.chosen", lambda *_: (None, next(keys)))
    assert Destination(None).folder != Destination(None).folder


def test_an_edit_in_an_ignored_folder_is_not_noted(companion_home, tmp_path):
    (companion_home / "companion.toml").write_text(f"ignore = ['{tmp_path}/acme']")
    said = {"session_id": "1", "cwd": str(tmp_path), "hook_event_name": "PostToolUse"}
    for name in ("acme/a.py", "b.py"):
        hook.respond(said | {"tool_name": "Write", "tool_input": {"file_path": name}}, ["--local"])
    with opened("1 ") as session:
        assert list(session.edits) == ["b.py"]


def test_worktrees_share_a_collection_and_namesakes_do_not(tmp_path):
    one, other = (make_repository(tmp_path / each / "app", {"src/a": ""}) for each in "ab")
    git(one, "worktree", "add", "-q", str(tmp_path / "branch"))
    names = [repository.find(each).collection for each in (one / "src", tmp_path / "branch", other)]
    assert names[0] == names[1] != names[2]
    git(one, "remote", "add", "origin", "ssh://git:secret@example.com:2222/team/app.git/")
    assert repository.find(tmp_path / "branch").collection == "repo/example.com/team/app"
