"""`fernery init`, and then the real hosts with a fake model."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import claude_agent_sdk
import pytest
from typer.testing import CliRunner

from companion.models import Event
from fernery.cli import build
from fernery.companion import hook
from memory.models import Memory
from tests.fakes.anthropic import FakeAnthropic
from tests.fakes.llm import FakeLanguageModel, Use
from tests.support.companion import make_repository, settle
from tests.support.sdk import ROOT

CLAUDE = Path(claude_agent_sdk.__file__).with_name("_bundled") / "claude"
OPENCODE = os.environ.get("FERNERY_TEST_OPENCODE")
FILES = {
    "prices.py": "def total():\n    return 1\n" + "# Prices are in pence.\n" * 60,
    "test_prices.py": "import pytest\nfrom prices import total\n"
    "@pytest.mark.parametrize('n', range(90))\ndef test_total(n):\n    assert n or total() == 2\n",
}
THEIRS = {"hooks": [{"type": "command", "command": "true"}]}
# A busy test machine would miss the deadlines.
PATIENCE = """
import sys
if sys.orig_argv[2:4] == ["-m", "fernery"] and "hook" in sys.orig_argv:
    from fernery.companion import hook, moment
    hook.DEADLINE_SECONDS = moment.SERVER_SECONDS = 60
"""


@pytest.fixture
def home(tmp_path, companion_home, sdk, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder := tmp_path / "home"))
    (folder / ".claude").mkdir(parents=True)
    (folder / ".claude/settings.json").write_text(json.dumps({"hooks": {"Stop": [THEIRS]}}))
    (folder / "sitecustomize.py").write_text(PATIENCE)
    rule = {"type": "procedural", "tags": ["mandatory"], "collection": "global"}
    sdk.call("memory_add", text="Never push to main.", **rule)
    return folder


def init(*arguments):
    result = CliRunner().invoke(build(), ["init", "-y", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def drive(command, folder, home, **variables):
    given = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PWD": str(folder)}
    given |= {"HOME": str(home), "PYTHONPATH": str(home), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    given |= {"PYTHONDONTWRITEBYTECODE": "1", **variables}
    how = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 240}
    ran = subprocess.run(command, cwd=folder, env=given, **how)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def assert_it_was_accompanied(results, told):
    failing, first, again, _, passing, callers = results
    assert all(each in failing for each in ("test_total[0]", "test_prices.py:5", "[fernery: cut"))
    assert "test_total[50]" not in failing + passing
    assert ("in pence" in first, "in pence" in again) == (True, False)
    assert "test_prices.py:5 in test_total" in callers
    assert all(each in told for each in ("Never push", "memory-hints", "memory-researcher"))
    settle()
    assert Memory.objects.get(kind="lesson").text.endswith("What worked: editing prices.py.")
    assert "Edited prices.py (total). Outcome: Mended." in Memory.objects.get(kind="work_note").text


def test_init_adds_the_companion_once_and_takes_out_only_its_own(home):
    mine = home / ".config/opencode/agents/memory-hints.md"
    mine.parent.mkdir(parents=True)
    mine.write_text("My own.")
    init("claude-code", "opencode")
    assert "Nothing to change" in init("claude-code", "opencode")
    settings = json.loads((path := home / ".claude/settings.json").read_text())
    assert (settings["hooks"].keys(), settings["hooks"]["Stop"][0]) == (hook.EVENTS.keys(), THEIRS)
    settings["hooks"]["PreCompact"][0]["hooks"] += THEIRS["hooks"]
    path.write_text(json.dumps(settings))
    init("claude-code", "opencode", "--undo")
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [THEIRS], "PreCompact": [THEIRS]}}
    left = {each.name for each in home.rglob("*") if each.is_file()}
    assert (left, mine.read_text()) == ({"settings.json", "sitecustomize.py", mine.name}, "My own.")
    init("claude-code", "--no-companion")
    assert "fernery" not in path.read_text()


@pytest.mark.skipif(not CLAUDE.exists(), reason="This wheel of the SDK has no Claude Code.")
def test_claude_code_is_briefed_spared_and_learned_from(home, tmp_path):
    shop = make_repository(tmp_path / "shop", FILES)
    init("claude-code")
    settings = home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace('"timeout": 5', '"timeout": 60'))
    file, tests = {"file_path": str(shop / "prices.py")}, Use("Bash", {"command": "pytest -v"})
    with FakeAnthropic() as model:
        model.say(
            *(tests, Use("Read", file), Use("Read", file)),
            *(Use("Edit", file | {"old_string": "return 1", "new_string": "return 2"}), tests),
            Use("mcp__fernery-code__code_graph", {"action": "callers", "target": "total"}),
            Use("Bash", {"command": "make -f /dev/null --eval 'a: ; touch unasked'"}),
            "Mended.",
        )
        variables = {"ANTHROPIC_BASE_URL": model.url.removesuffix("/v1"), "ANTHROPIC_API_KEY": "x"}
        variables |= {"DISABLE_TELEMETRY": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        variables |= {"MCP_CONNECTION_NONBLOCKING": "false", "MCP_CONNECT_TIMEOUT_MS": "60000"}
        allowed = ["--allowedTools", "Bash(pytest:*),Read,Edit,mcp__fernery-code"]
        claude = [CLAUDE, "--permission-mode", "default", *allowed, "-p"]
        drive([*claude, "Mend the totals"], shop, home, **variables)
        assert_it_was_accompanied(model.results()[:-1], json.dumps(model.calls[-1]))
        assert "approval" in model.results()[-1], "Catching a failure grants no permission."
        drive([*claude, "/compact", "--continue"], shop, home, **variables)
        drive([*claude, "Go on", "--continue"], shop, home, **variables)
    assert "Files edited: prices.py" in json.dumps(model.calls[-1])


@pytest.mark.skipif(not OPENCODE, reason="FERNERY_TEST_OPENCODE names the program.")
def test_opencode_is_briefed_spared_and_learned_from(home, tmp_path):
    shop, folder = make_repository(tmp_path / "shop", FILES), home / ".config/opencode"
    file = {"filePath": str(shop / "prices.py")}
    tests = Use("bash", {"command": "pytest -v", "description": "Test"})
    replies = [
        *(Use("edit", file | {"oldString": "absent " * 99, "newString": "x"}), tests),
        *(Use("read", file), Use("read", file)),
        *(Use("edit", file | {"oldString": "return 1", "newString": "return 2"}), tests),
        *(Use("fernery-code_code_graph", {"action": "callers", "target": "total"}), "Mended."),
    ]
    with FakeLanguageModel() as model:
        model.default = lambda call: replies.pop(0) if call.tools and replies else "Title"
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": model.url}}
        provider["models"] = {"m": {"limit": {"context": 100_000, "output": 1_000}}}
        settings = {"provider": {"fake": provider}, "model": "fake/m", "share": "disabled"}
        folder.mkdir(parents=True)
        (folder / "opencode.json").write_text(json.dumps(settings))
        init("opencode")
        plugin = folder / "plugins/fernery.js"
        plugin.write_text(plugin.read_text().replace("= 950", "= 60000"))
        off = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        variables = {f"OPENCODE_DISABLE_{name}": "1" for name in off}
        drive([OPENCODE, "run", "Mend the totals"], shop, home, **variables)
    last = [each for each in model.calls if each.tools][-1]
    assert_it_was_accompanied(last.results[1:], json.dumps(last.body))
    assert "absent " * 50 not in json.dumps(last.body)
    assert Event.objects.filter(strategy="pruned").count() == 1


@pytest.mark.skipif(not shutil.which("npm"), reason="It needs npm, to fetch the types.")
def test_the_plugin_fits_opencodes_types(tmp_path):
    shutil.copy(ROOT / "client/fernery/companion/files/opencode.js", tmp_path / "plugin.mjs")
    (tmp_path / "package.json").write_text("{}")
    packages = ["@opencode-ai/plugin@1.19.3", "typescript@7.1.2", "@types/node@22"]
    quietly = ["--no-audit", "--no-fund", "--silent", "--ignore-scripts"]
    subprocess.run(["npm", "install", *quietly, *packages], cwd=tmp_path, check=True)
    checks = ["--noEmit", "--strict", "--checkJs", "--skipLibCheck"]
    checks += ["--module", "preserve", "--types", "node"]
    ran = subprocess.run(["npx", "tsc", *checks, "plugin.mjs"], cwd=tmp_path, capture_output=True)
    assert ran.returncode == 0, ran.stdout.decode()
