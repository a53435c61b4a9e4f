"""Each wheel, in an environment that has nothing else."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client, StdioServerParameters

from config.folder import DataFolder
from config.server.locks import is_free
from tests.support.sdk import ROOT, examples
from tests.support.server import START_SECONDS, clean_environment, eventually
from tests.support.thorough import thorough


def installed(source, folder):
    """The folder of its programs."""
    locked = ["--constraint", ROOT / "requirements.txt", "--python", folder / "env"]
    for step in (
        ["build", "--wheel", "--out-dir", folder / "dist", source],
        ["venv", "--python", sys.executable, folder / "env"],
    ):
        subprocess.run([sys.executable, "-m", "uv", "--quiet", *step], check=True)
    [wheel] = (folder / "dist").glob("*.whl")
    subprocess.run([sys.executable, "-m", "uv", "-q", "pip", "install", *locked, wheel], check=True)
    return folder / "env/bin"


def environment(**more):
    return {n: v for n, v in clean_environment(**more).items() if n != "PYTHONPATH"}


def run(*command, cwd, **more):
    options = {"capture_output": True, "text": True, "timeout": START_SECONDS}
    return subprocess.run(command, cwd=cwd, env=environment(**more), **options)


def test_the_client_installs_and_works_without_django(tmp_path, client_env):
    programs = installed(ROOT / "client", tmp_path)
    assert "No module" in run(programs / "python", "-c", "import django", cwd=tmp_path).stderr
    added = run(programs / "fernery", "add", "A wheel", "--json", cwd=tmp_path, **client_env)
    assert json.loads(added.stdout)["id"]
    alone = run(programs / "fernery", "mcp", cwd=tmp_path)
    assert (alone.returncode, "install `fernery`" in alone.stderr) == (3, True)


@pytest.fixture
def folder(tmp_path):
    """A server that was started for local programs ends by itself."""
    made = DataFolder(tmp_path / "data")
    yield made
    eventually(lambda: not made.run.exists() or is_free(made.run / "serve.lock"))


@thorough
def test_five_lines_remember_and_recall_while_other_programs_share_the_server(tmp_path, folder):
    programs, place = installed(ROOT, tmp_path), {"FERNERY_DATA_DIR": str(folder.path)}
    five_lines = examples("local")[0]
    assert len(list(filter(None, five_lines.splitlines()))) <= 5
    (tmp_path / "config.py").write_text("raise SystemExit('a module of the user hid ours')")
    (tmp_path / "use.py").write_text(
        f"{five_lines}\nimport sys\nassert 'django' not in sys.modules"
    )

    async def over_mcp(pool):
        scripts = [
            pool.submit(run, programs / "python", "use.py", cwd=tmp_path, **place) for _ in "ab"
        ]
        command = {
            "command": str(programs / "fernery"),
            "args": ["mcp"],
            "env": environment(**place),
        }
        async with Client(
            StdioServerParameters(**command), read_timeout_seconds=START_SECONDS
        ) as host:
            for ran in (script.result() for script in scripts):
                assert (ran.returncode, "07:10" in ran.stdout) == (0, True), ran.stderr
            assert not is_free(folder.run / "guests.lock")
            page = httpx2.get(f"{folder.serving().local_url}/manual/local/", trust_env=False)
            assert "fernery.local" in page.text
            return (await host.call_tool("memory_list", {})).structured_content["items"]

    with ThreadPoolExecutor() as pool:
        [memory] = asyncio.run(over_mcp(pool))
    assert memory["evidence_count"] == 2
    assert (folder.path / "local.json").stat().st_mode & 0o077 == 0


def test_a_server_that_cannot_start_says_why(tmp_path, folder):
    opening = ("-c", "import fernery; fernery.local()")
    place = {"FERNERY_DATA_DIR": str(folder.path), "FERNERY_WORKERS": "many"}
    assert "FERNERY_WORKERS must be" in run(sys.executable, *opening, cwd=tmp_path, **place).stderr
