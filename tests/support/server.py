"""A real `fernery serve`, in a process of its own, for end-to-end tests."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from config.folder import DataFolder
from config.server import records
from fernery import Client
from tests.support.media import WHISPER

FERNERY = [sys.executable, "-m", "fernery"]
START_SECONDS = 600  # a first start downloads the programs and the model
_DESK = """
import json, sys
from accounts import services
for line in sys.stdin:
    function, arguments = json.loads(line)
    print(getattr(services, function)(**arguments), flush=True)
"""


def eventually(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def clean_environment(**extra):
    """The tests' environment, less its database, Redis and data folder."""
    ours = ("FERNERY_DATA_DIR", "FERNERY_DATABASE_URL", "FERNERY_REDIS_URL")
    return {name: value for name, value in os.environ.items() if name not in ours} | extra


def run_fernery(*arguments, env=None, stdin=""):
    return subprocess.run(
        [*FERNERY, *map(str, arguments)],
        env=clean_environment(**env or {}),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=START_SECONDS,
    )


class Server:
    """Keeps its data in `folder / "data"`, and its port across restarts.

    `env` holds extra variables, by their full names, for the server and the commands beside it.
    `seed` is a data folder whose database it starts from, which spares it the migrations.
    """

    def __init__(self, folder, env=None, *, seed=None):
        self.seed = seed
        self.data_dir = Path(folder) / "data"
        self.env = dict(env or {})
        self.options = []
        self.port = 0
        self.process = None
        self.setup_link = None
        self._log = Path(folder) / "server.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def output(self):
        """Stdout and stderr since the last start."""
        return self._log.read_text()

    def launch(self):
        """Start, without waiting for it to be ready."""
        self._log.parent.mkdir(parents=True, exist_ok=True)
        if self.seed and not self.data_dir.exists() and "FERNERY_DATABASE_URL" not in self.env:
            copy_database(self.seed, self.data_dir)
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [
                    *FERNERY,
                    "serve",
                    "--port",
                    str(self.port),
                    "--data-dir",
                    self.data_dir,
                    *self.options,
                ],
                env=clean_environment(**self.env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self

    def wait(self):
        def address():
            assert self.process.poll() is None, f"the server ended:\n{self.output}"
            return re.search(r"Fernery is running at .*http://127\.0\.0\.1:(\d+)", self.output)

        try:
            self.port = int(eventually(address, START_SECONDS)[1])
        except BaseException:
            self.stop()
            raise
        link = re.search(r"one-time link: (\S+)", self.output)
        self.setup_link = link and link[1]
        return self

    def start(self):
        return self.launch().wait()

    def stop(self, number=signal.SIGTERM):
        """The exit status."""
        if self.process is None:
            return None
        self.process.send_signal(number)
        return self.process.wait(START_SECONDS)

    def restart(self, env=None):
        self.stop()
        self.env |= env or {}
        return self.start()

    def processes(self):
        """The supervisor and all that it started, with the services whoever started them."""
        run = self.data_dir / "run"
        services = [records.find(run / f"{name}.pid") for name in ("postgres", "valkey")]
        keepers = [
            parent
            for service in services
            if service and "config.server.keeper" in (parent := service.parent()).cmdline()
        ]
        roots = {psutil.Process(self.process.pid), *keepers}
        return roots.union(*(root.children(recursive=True) for root in roots))

    def kill(self):
        """`kill -9` everything at once: frozen first, so that none sees another die."""
        doomed = set()
        while fresh := self.processes() - doomed:
            for process in fresh:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            doomed.update(fresh)
        for process in doomed:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        eventually(lambda: not any(map(records.is_alive, doomed)))

    def command(self, *arguments):
        """Run a server command on the same data folder, and return its stdout."""
        result = run_fernery(*arguments, "--data-dir", self.data_dir, env=self.env)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def key(self, email, capabilities=None):
        """A new key; `capabilities` is a list of names, or None for all."""
        chosen = [] if capabilities is None else ["--capabilities", ",".join(capabilities)]
        return self.command("key", "create", "--email", email, *chosen)

    def login_link(self, email):
        return self.command("login-link", "--email", email)

    def client(self, email, capabilities=None):
        return Client(self.url, self.key(email, capabilities))


def copy_database(seed, data_dir):
    DataFolder(data_dir).create()
    subprocess.run(["cp", "-a", seed / "postgres", data_dir], check=True)


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """A data folder with an empty, migrated database. The run's processes make it once."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "migrated"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            made = run_fernery("manage", "migrate", "--data-dir", folder)
            assert made.returncode == 0, made.stderr
            eventually(lambda: not records.find(folder / "run/postgres.pid"))
    return folder


class SharedServer(Server):
    """Keys and links come from one process that stays, since each command would load Django."""

    def __enter__(self):
        self.start()
        self._desk = subprocess.Popen(
            [*FERNERY, "manage", "shell", "-v0", "-c", _DESK, "--data-dir", self.data_dir],
            env=clean_environment(**self.env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        return self

    def __exit__(self, *_):
        self._desk.communicate()
        self.stop()

    def _ask(self, function, **arguments):
        print(json.dumps([function, arguments]), file=self._desk.stdin, flush=True)
        answer = self._desk.stdout.readline().strip()
        assert answer, f"{function} failed"
        return answer

    def key(self, email, capabilities=None):
        return self._ask("create_operator_key", email=email, capabilities=capabilities)

    def login_link(self, email):
        return self.url + self._ask("login_link", email=email)


@pytest.fixture(scope="session")
def server(tmp_path_factory, migrated):
    """Shared by all tests, which keep apart by using their own email addresses.

    A test that stops, kills or configures a server uses `new_server`.
    """
    folder = tmp_path_factory.mktemp("server")
    with SharedServer(folder, {"FERNERY_WHISPER": WHISPER}, seed=migrated) as running:
        yield running


@pytest.fixture
def new_server(tmp_path, migrated):
    """Makes servers, not yet started, that are stopped when the test ends."""
    made = []

    def make(env=None, *, folder=None):
        made.append(Server(folder or tmp_path / f"server-{len(made)}", env, seed=migrated))
        return made[-1]

    yield make
    for each in reversed(made):
        each.stop()
