import json
import re
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from fernery.cli.output import plain
from tests.support.server import run_fernery


def test_add_sets_fields_and_recall_filters_on_them(fernery):
    fields = ["--collection", "cli", "--author", "Mira", "--tag", "boats", "--tag", "times"]
    fields += ["--type", "episodic", "--kind", "note", "--thread", "trip", "--source", "diary"]
    added = fernery(
        *("add", "The ferry leaves at 07:10", *fields, "--json"),
        *("--metadata", '{"pier": 3}', "--at", "2024-05-01", "--title", "Ferry"),
    )
    fernery("add", "--collection", "cli", "--ttl-days", "2", stdin="The ferry leaves at 09:40\n")

    ask = ["recall", "When does the ferry leave?", "--json"]
    assert {hit["text"] for hit in fernery(*ask, "--collection", "cli")["hits"]} == {
        "The ferry leaves at 07:10",
        "The ferry leaves at 09:40",
    }
    assert len(fernery(*ask, "--collection", "cli", "-k", "1")["hits"]) == 1
    (hit,) = fernery(*ask, *fields, "--where", '{"pier": {"gte": 3}}', "--until", "2024-05-01")[
        "hits"
    ]
    assert (hit["id"], hit["title"]) == (added["id"], "Ferry")
    assert fernery(*ask, *fields, "--since", "2025-01-01")["hits"] == []


def test_hits_show_their_text_as_text(fernery):
    text = "[bold]Lantern[/bold] [/nope] :smile: \x1b]0;title\x07 \x9b2J"
    added = fernery("add", text, "--collection", "marks", "--json")
    shown = fernery("recall", "lantern", "--collection", "marks")
    assert r"[bold]Lantern[/bold] [/nope] :smile: \u001b]0;title\u0007 \u009b2J" in shown
    assert added["id"] in shown
    assert (
        fernery("recall", "lantern", "--collection", "marks", "--json")["hits"][0]["text"] == text
    )


def test_explain_adds_the_stages_and_each_hits_parts(fernery):
    fernery("add", "The gate code is 4471", "--collection", "why")
    ask = ["recall", "gate code", "--collection", "why", "--explain"]
    data, shown = fernery(*ask, "--json"), fernery(*ask)
    assert all(stage["name"] in shown for stage in data["explain"]["stages"])
    assert all(part in shown for part in data["hits"][0]["explain"]["parts"])


def test_bad_options_are_refused(fernery):
    assert "JSON object" in fernery("add", "Text", "--metadata", "[1]", status=2)
    assert "UTF-8" in fernery("add", stdin=b"\xff\xff", status=2)


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_printed_json_has_no_control_codes_and_reads_back_the_same(text):
    printed = plain(json.dumps(text, ensure_ascii=False))
    assert json.loads(printed) == text
    assert all(unicodedata.category(character) != "Cc" for character in printed)


def test_a_failure_is_one_line_on_stderr(client_env, dead_url):
    result = run_fernery("recall", "anything", "--url", dead_url, env=client_env)
    assert (result.returncode, result.stdout) == (7, "")
    (line,) = result.stderr.splitlines()
    assert f"Cannot reach Fernery at {dead_url}" in line


def test_client_commands_load_neither_django_nor_a_model(client_env):
    result = run_fernery("recall", "anything", env=client_env | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"\| +(\w+)", result.stderr))
    assert result.returncode == 0
    assert "typer" in loaded
    assert not loaded & {"django", "numpy", "ctranslate2", "celery", "memory", "core"}


def test_hits_say_when_they_are_superseded_or_disputed(fernery):
    for text in ("I live in Turin", "I moved to Lyon", "I work at Northmill", "I work at Eastgate"):
        fernery("add", "--collection", "moves", stdin=text.encode("utf-16"))

    assert "superseded" in fernery("recall", "Where did I live before?", "--collection", "moves")
    assert "conflicts with" in fernery("recall", "Where do I work?", "--collection", "moves")
