"""Tables, pipes, profiles, completion, exit statuses and chat."""

import json
import os
import pty
import subprocess

import pytest
from typer.testing import CliRunner

from agents_app.models import Turn
from fernery.chat import Conversation
from fernery.cli import build
from fernery.errors import NotFound
from tests.fakes.llm import Failure, Pause, Use
from tests.support.agents import make_agent
from tests.support.server import FERNERY, run_fernery


def run(*arguments, stdin=None, status=0):
    result = CliRunner().invoke(build(), arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def test_a_list_is_a_table_for_a_terminal_and_rows_for_a_pipe(sdk):
    sdk.add("The [bold]hay[/bold]\tis\ndry. \x1b[2J" + "Very dry. " * 30, collection="barn")
    [row] = run("list", "--collection", "barn").splitlines()
    uid, _, collection, text = row.split("\t")
    assert (collection, text[:39]) == ("barn", "The [bold]hay[/bold] is dry. \\u001b[2JV")

    reader, terminal = pty.openpty()
    plain = os.environ | {"COLUMNS": "90", "TERM": "dumb"}
    subprocess.run([*FERNERY, "list"], stdout=terminal, env=plain, check=True)
    head, line = os.read(reader, 10_000).decode().splitlines()
    assert (head.split(), len(line) <= 90) == (["Id", "Date", "Collection", "Text"], True)
    assert all(each in line for each in (uid, "[bold]hay"))

    assert json.loads(run("get", uid, "--json"))["id"] == uid
    assert run("stats") == "1\tbarn\n"
    assert json.loads(run("call", "memory_pin", "-", "--json", stdin=json.dumps({"id": uid})))[
        "pinned"
    ]
    assert "memory_pin\t" in run("call")
    assert run("delete", "-", stdin=row) == "Erased 1 memory.\n"
    run("ask", "-", stdin="Is the hay dry?", status=5)


def test_a_profile_stands_in_for_the_variables(sdk, owner, monkeypatch, tmp_path):
    monkeypatch.setenv("FERNERY_CONFIG_DIR", str(tmp_path))
    monkeypatch.delenv("FERNERY_API_KEY")
    run("profile", "add", "home", stdin=owner.key + "\r\n")
    run("profile", "add", "reader", "--api-key", owner.new_key("read"))
    monkeypatch.delenv("FERNERY_URL")
    assert run("profile", "list") == f"home\tyes\t{sdk.url}\nreader\t\t{sdk.url}\n"
    run("add", "The hay is dry.")
    assert run_fernery("--profile", "reader", "add", "No.").returncode == 4
    asking = {
        "_FERNERY_COMPLETE": "complete_bash",
        "COMP_WORDS": "fernery --profile r",
        "COMP_CWORD": "2",
    }
    assert run_fernery(env=asking).stdout.split() == ["reader"]
    run("profile", "remove", "home")
    assert run_fernery("stats").returncode == 3
    run("profile", "use", "reader")
    assert run("stats") == "1\tdefault\n"


def test_chat_prints_the_replys_words_and_says_how_it_ended(sdk, owner, llm):
    scout = make_agent(owner, "scout")
    llm.say(Use("memory_add", {"text": "The hay is dry."}), "Noted \x1b[2J.", "Still dry.")
    said = run("chat", "--api-key", scout.key, stdin="The hay is dry.\n\nAnd now?\n")
    assert said == "Noted \\u001b[2J.\nStill dry.\n"
    assert scout.call("memory_stats")["memories"] == 1

    llm.say("Hello.")
    first = json.loads(run("chat", "scout", "-m", "Good morning", "--json"))
    llm.default = Failure(400)
    run("chat", "scout", "-m", "Again", "--conversation", first["conversation"], status=1)
    assert "Good morning" in llm.calls[-1].prompt
    run("chat", "-m", "Who?", status=2)
    with pytest.raises(NotFound):
        run("chat", "nobody", "-m", "Hello")


def test_a_reply_outlives_a_dropped_socket_and_can_be_stopped(sdk, web_app, owner, llm):
    make_agent(owner, "scout")
    llm.say(["Half an ", pause := Pause(), "answer."], ["Long ", Pause(), "one."], "Short.")
    with Conversation(sdk.connection, "scout") as talk:
        reply = talk.say("Well?")
        first = next(reply).text
        web_app.cut_sockets()
        pause.release()
        assert first + "".join(piece.text for piece in reply) == "Half an answer."
        next(talk.say("More?"))
        talk.stop()
        assert "".join(piece.text for piece in talk.say("Less?")) == "Short."
    assert list(Turn.objects.order_by("pk").values_list("status", flat=True)) == [
        "done",
        "stopped",
        "done",
    ]
