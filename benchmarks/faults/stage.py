"""What is broken: `fernery serve` on a small disk, with a shared embedder and a language model."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks import server
from benchmarks.errors import BenchmarkError
from benchmarks.faults.model import Model
from config.folder import DataFolder
from config.server import records

DISK_MEGABYTES = 2000
MODEL_SECONDS = 15


class Stage:
    def __init__(self, place: Path, model: Model, *, has_own_disk: bool) -> None:
        self.model, self.has_own_disk = model, has_own_disk
        self.disk, self.log = place / "disk", place / "serve.log"
        self.folder = DataFolder(self.disk / "data")
        (self.disk / "tmp").mkdir()
        self._port, embedder_port = server.free_port(), server.free_port()
        self.url = f"http://{server.HOST}:{self._port}"
        self.environment = server.environment_for(self.disk) | {
            "TMPDIR": str(self.disk / "tmp"),
            "FERNERY_EMBEDDER_URL": f"http://{server.HOST}:{embedder_port}",
            "FERNERY_LLM_URL": model.url,
            "FERNERY_LLM_MODEL": "none",
            "FERNERY_LLM_TIMEOUT": str(MODEL_SECONDS),
            "FERNERY_LLM_DAILY_TOKENS": "0",
        }
        self.embedder = self.start("embedder", "--port", str(embedder_port))
        server.wait_until_healthy(self.embedder, embedder_port, self.log)
        self.launch()

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        return server.start(list(arguments), self.environment, self.log)

    def launch(self) -> None:
        self.server = self.start("serve", "--port", str(self._port))

    def await_health(self) -> None:
        server.wait_until_healthy(self.server, self._port, self.log)

    def create_key(self) -> str:
        return server.Server(self.url, self.environment).create_key()

    def process(self, name: str) -> psutil.Process:
        if found := records.find(self.folder.run / f"{name}.pid"):
            return found
        raise BenchmarkError(f"The server has no {name} process:\n{self.log.read_text()[-2000:]}")

    def close(self) -> None:
        server.stop(self.server)
        server.stop(self.embedder)


@contextmanager
def staged() -> Iterator[Stage]:
    """Only root can make a small disk."""
    with ExitStack() as stack:
        place = stack.enter_context(server.temporary_folder())
        (disk := place / "disk").mkdir()
        mount = [
            "mount",
            "-t",
            "tmpfs",
            "-o",
            f"size={DISK_MEGABYTES}m,mode=711",
            "disk",
            str(disk),
        ]
        if is_mounted := not subprocess.run(mount, capture_output=True).returncode:
            stack.callback(lambda: subprocess.run(["umount", "--lazy", disk]))
        stage = Stage(place, stack.enter_context(Model()), has_own_disk=is_mounted)
        stack.callback(stage.close)
        stage.await_health()
        yield stage


def kill(*roots: psutil.Process) -> None:
    """`kill -9`, with all that they started."""
    for process in [each for root in roots for each in (root, *root.children(recursive=True))]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
