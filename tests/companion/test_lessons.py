"""Which runs of commands make a lesson, and which repository a folder is."""

import json

import pytest

from fernery.companion import lessons, repository, shell
from fernery.companion.destination import Destination
from fernery.companion.moment import Moment
from fernery.companion.session import Session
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


def test_worktrees_share_a_collection_and_namesakes_do_not(tmp_path):
    one, other = (make_repository(tmp_path / each / "app", {"src/a": ""}) for each in "ab")
    git(one, "worktree", "add", "-q", str(tmp_path / "branch"))
    names = [repository.find(each).collection for each in (one / "src", tmp_path / "branch", other)]
    assert names[0] == names[1] != names[2]
    git(one, "remote", "add", "origin", "ssh://git:secret@example.com:2222/team/app.git/")
    assert repository.find(tmp_path / "branch").collection == "repo/example.com/team/app"
