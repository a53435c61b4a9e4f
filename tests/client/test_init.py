"""`fernery init`, in a home of its own."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from fernery.cli import build
from fernery.errors import NotConfigured, Unauthenticated
from fernery.setup import jsonc
from fernery.setup.launching import Launch
from tests.support.sdk import examples

OTHER = '"other": {"command": "x", "env": {"TOKEN": "their-secret"}}'
FILES = {
    ".config/Claude/claude_desktop_config.json": f'{{"mcpServers":{{{OTHER}}}}}'.encode("utf-16"),
    ".claude.json": b'{\n  "numStartups": 3,\n  "projects": {"/a": {"mcpServers": {}}}\n}',
    ".cursor/mcp.json": b"",
    ".config/Code/User/mcp.json": (
        f'// Mine\r\n{{\r\n\t"servers": {{\r\n\t\t{OTHER} // why\r\n\t}},\r\n}}\r\n'
    ).encode("utf-8-sig"),
    ".codex/config.toml": b'# Mine\r\nm = "a"\r\n\r\n[mcp_servers.other]\r\nurl = "x" # why\r\n',
    ".codeium/windsurf/mcp_config.json": b'{"mcpServers": {"fernery": {"serverUrl": "old"}}}',
    ".config/opencode/opencode.jsonc": b'{ /* Mine */ "$schema": "https://a//b" }',
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("FERNERY_CONFIG_DIR", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def init(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(build(), ["init", *arguments], input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def hosts_files(home):
    found = (each for each in home.rglob("*") if each.is_file())
    named = {str(each.relative_to(home)): each for each in found}
    return {
        n: each.read_bytes()
        for n, each in named.items()
        if "fernery/" not in n and ".git/" not in n
    }


def text_of(content):
    return content.decode("utf-16" if content.startswith(b"\xff\xfe") else "utf-8-sig")


def test_every_host_is_set_up_once_and_put_back_exactly(sdk, owner, home):
    shown = init("--dry-run") + init(stdin="n\n", status=1)
    assert hosts_files(home) == FILES
    assert not (home / ".config/fernery").exists()
    assert ("VS Code" in shown, '+ \t\t"fernery": {' in shown.replace("  +", "+")) == (True, True)
    assert owner.key not in shown

    assert "The connection works" in init("--no-companion", stdin="y\n")
    after = hosts_files(home)
    assert after.keys() == FILES.keys()
    for name, content in after.items():
        text, before = text_of(content), text_of(FILES[name])
        settings = tomllib.loads(text) if name.endswith("toml") else jsonc.parse(text).value
        [entry] = [each["fernery"] for each in settings.values() if "fernery" in str(each)]
        assert [*entry.get("args", entry["command"])][-3:] == ["--profile", "default", "mcp"]
        assert owner.key not in text
        for kept in ("Mine", "why", "their-secret", "numStartups", "\r\n"):
            assert (kept in text) == (kept in before), (name, kept)
        assert "\r" not in before or "\n" not in text.replace("\r\n", "")

    assert "Nothing to change" in init("--no-companion")
    assert hosts_files(home) == after
    init("--yes")
    init("--undo", "--yes")
    assert hosts_files(home) == FILES


def test_the_manuals_commands(sdk, home):
    for line in examples("init", "sh")[0].splitlines():
        assert "Cursor" in init(*line.split()[2:])
    assert hosts_files(home) == FILES


def test_undo_keeps_what_was_changed_since(sdk, home, monkeypatch):
    monkeypatch.setattr(Launch, "count_tools", lambda _: 1)
    init("--yes")
    for name, old, new in [
        (".claude.json", b": 3", b": 4"),
        (".codex/config.toml", b'"a"', b'"b"'),
        (".codeium/windsurf/mcp_config.json", b'{"mcpS', b'{"a": 1, "mcpS'),
    ]:
        (home / name).write_bytes((home / name).read_bytes().replace(old, new))
    init("--undo", "--yes")
    after = hosts_files(home)
    assert json.loads(after[".claude.json"]) == json.loads(FILES[".claude.json"]) | {
        "numStartups": 4,
        "mcpServers": {},
    }
    assert (
        after[".codex/config.toml"].strip()
        == FILES[".codex/config.toml"].replace(b'"a"', b'"b"').strip()
    )
    assert json.loads(after[".codeium/windsurf/mcp_config.json"])["mcpServers"] == {
        "fernery": {"serverUrl": "old"}
    }


def test_a_file_that_cannot_be_parsed_is_left_alone_and_the_rest_go_on(sdk, home, monkeypatch):
    monkeypatch.setattr(Launch, "count_tools", lambda _: 1)
    broken = {
        ".cursor/mcp.json": b'{\n"mcpServers": {"a": 1 "b": 2}}',
        ".codex/config.toml": b"model = ",
        ".claude.json": b'{"mcpServers": []}',
        ".codeium/windsurf/mcp_config.json": b'{"caf\xe9": 1}',
    }
    for name, content in broken.items():
        (home / name).write_bytes(content)
    said = init("--yes", status=1)
    for cause in ("mcp.json alone: line 2", "not valid TOML", "mcpServers is not", "not UTF-8"):
        assert cause in said
    assert hosts_files(home).items() >= broken.items()
    assert b"fernery" in hosts_files(home)[".config/Code/User/mcp.json"]


def test_no_key_goes_where_git_would_take_it(sdk, owner, home):
    def git(*arguments):
        return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout

    with pytest.raises(Unauthenticated):
        init("--yes", "--api-key", "fr_wrong")
    assert hosts_files(home) == FILES
    git("init")
    init("claude-code", "codex", "--project", "--yes")
    assert (
        json.loads(Path(".mcp.json").read_text())["mcpServers"]["fernery"]["command"] == "fernery"
    )
    git("add", "--all")
    assert (".mcp.json" in git("ls-files"), git("grep", "--cached", owner.key)) == (True, "")
    git("add", "--force", ".config/fernery/profiles.json")
    with pytest.raises(NotConfigured, match="Git tracks"):
        init("cursor", "--yes", "--api-key", owner.new_key("read"))
    init("claude-code", "--project", "--undo", "--yes")
    assert not Path(".mcp.json").exists()


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a/*"\\,}é', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
GAPS = ["", " ", "\n  ", " // a, }\n", "/* , */", "\r\n\t"]


@given(st.dictionaries(st.sampled_from("abc"), VALUES), VALUES, st.randoms(use_true_random=False))
def test_an_edit_of_json_with_comments_changes_one_entry_and_no_comment(settings, value, rng):
    def spell(each):
        if not isinstance(each, dict | list):
            return json.dumps(each)
        is_object = isinstance(each, dict)
        items = (
            [f'"{k}"{gap()}:{spell(v)}' for k, v in each.items()] if is_object else map(spell, each)
        )
        inside = ",".join(gap() + item + gap() for item in items)
        inside += rng.choice(["", ","]) * bool(inside) + gap()
        return f"{{{inside}}}" if is_object else f"[{inside}]"

    def gap():
        return rng.choice(GAPS)

    text = gap() + spell(settings) + gap()
    assert jsonc.parse(text).value == settings
    added = jsonc.put(text, ["new", "one"], value)
    assert jsonc.parse(added).value == settings | {"new": {"one": value}}
    taken = jsonc.remove(added, ["new"])
    assert jsonc.parse(taken).value == settings
    assert [taken.count(each) for each in ("// a, }", "/* , */")] == [
        text.count(each) for each in ("// a, }", "/* , */")
    ]
    for name in settings:
        rest = {key: each for key, each in settings.items() if key != name}
        assert jsonc.parse(jsonc.remove(text, [name])).value == rest
