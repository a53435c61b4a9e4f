"""Runs a Compose project's commands as plain processes, for a machine with no Docker engine.

    sudo .venv/bin/python scripts/rehearse.py 'COMMAND' -f docker/compose.yaml [-f …]

Every service starts in Compose's order, with its own environment, and must pass its health check.
COMMAND then runs with the web service's environment. All of it happens in a network and mount
namespace of its own, where each service's name leads to loopback and volumes are empty.
`docker-compose` and the services' programs must be on PATH. The models are this user's.
"""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import platformdirs

from config.server import binaries

Service = dict[str, Any]

_INSIDE = "FERNERY_REHEARSAL"
_HEALTHY_SECONDS = 180
_DOCKERFILE = (Path(__file__).parents[1] / "docker/Dockerfile").read_text()
_IMAGE_ENVIRONMENT = dict(re.findall(r"(FERNERY_(?:DATA|MODEL)_DIR)=(\S+)", _DOCKERFILE))
_IMAGE_CHECK = json.loads(re.findall(r"^ +CMD (\[.*\])$", _DOCKERFILE, re.M)[0])
_SCRATCH = Path("/var/lib/rehearsal")
_NOBODY = {"user": 65534, "group": 65534}


def rehearse(command: str, options: list[str]) -> int:
    described = subprocess.check_output(["docker-compose", *options, "config", "--format=json"])
    project = json.loads(described.replace(b"$$", b"$"))
    services = project["services"]
    _isolate(list(services))
    order = TopologicalSorter({name: each.get("depends_on", ()) for name, each in services.items()})
    with ExitStack() as running:
        for name in order.static_order():
            _place_files(services[name], project.get("configs", {}))
            process = _start(name, services[name])
            running.callback(process.wait)
            running.callback(process.terminate)
            _await(name, services[name], process)
        environment = _environment("command", services["web"])
        return subprocess.run(["sh", "-ec", command], env=environment).returncode


def _isolate(names: list[str]) -> None:
    models = Path(_IMAGE_ENVIRONMENT["FERNERY_MODEL_DIR"])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["mount", "-t", "tmpfs", "volumes", "/var/lib"], check=True)
    for folder in ("/etc", str(models.parent)):
        upper, work = (_SCRATCH / f"{Path(folder).name}-{part}" for part in ("upper", "work"))
        upper.mkdir(parents=True)
        work.mkdir()
        layers = f"lowerdir={folder},upperdir={upper},workdir={work}"
        subprocess.run(["mount", "-t", "overlay", "overlay", "-o", layers, folder], check=True)
    models.mkdir(exist_ok=True)
    own = platformdirs.user_cache_path("fernery") / "models"
    subprocess.run(["mount", "--bind", own, models], check=True)
    Path("/etc/hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()} {' '.join(names)}\n")


def _place_files(service: Service, configs: dict[str, Any]) -> None:
    binds = (each for each in service.get("volumes", ()) if each["type"] == "bind")
    files = {each["target"]: Path(each["source"]).read_text() for each in binds}
    for each in service.get("configs", ()):
        given = configs[each["source"]]
        files[each["target"]] = given.get("content") or Path(given["file"]).read_text()
    for target, content in files.items():
        Path(target).parent.mkdir(exist_ok=True)
        Path(target).unlink(missing_ok=True)
        Path(target).write_text(content)


def _environment(name: str, service: Service) -> dict[str, str]:
    (home := _SCRATCH / name).mkdir(exist_ok=True)
    path = f"{Path(sys.executable).parent}:{binaries.location() / 'bin'}:{os.environ['PATH']}"
    own = {"PATH": path, "HOME": str(home), "FERNERY_PULSE_FILE": str(home / "pulse")}
    return _IMAGE_ENVIRONMENT | service.get("environment", {}) | own


def _start(name: str, service: Service) -> subprocess.Popen[bytes]:
    environment, command = _environment(name, service), service["command"]
    account: dict[str, Any] = _NOBODY if name in ("postgres", "pgbouncer") else {}
    if service.get("image") == "fernery":
        command = ["fernery", *command]
    if name == "postgres":
        _make_cluster(environment)
    print(f"== {name}: {shlex.join(command)}", flush=True)
    return subprocess.Popen(command, env=environment, cwd=environment["HOME"], **account)


def _make_cluster(environment: dict[str, str]) -> None:
    """What the image's entry point does."""
    home, user = Path(environment["HOME"]), environment["POSTGRES_USER"]
    shutil.chown(home, *_NOBODY.values())
    environment["PGDATA"] = str(home / "data")
    (home / "password").write_text(environment["POSTGRES_PASSWORD"])
    options = [f"--username={user}", "--pwfile=password", "--auth=scram-sha-256"]
    for command, feed in (
        (["initdb", *options, *environment["POSTGRES_INITDB_ARGS"].split()], ""),
        (["postgres", "--single", "postgres"], f"CREATE DATABASE {user}\n"),
    ):
        given: dict[str, Any] = _NOBODY | {"cwd": home, "env": environment, "input": feed.encode()}
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, **given)


def _await(name: str, service: Service, process: subprocess.Popen[bytes]) -> None:
    check = service.get("healthcheck", {"test": ["CMD", *_IMAGE_CHECK]})
    if check.get("disable"):
        if process.wait():
            sys.exit(f"{name} failed.")
        return
    form, *test = check["test"]
    command = test if form == "CMD" else ["sh", "-c", *test]
    deadline, environment = time.monotonic() + _HEALTHY_SECONDS, _environment(name, service)
    while subprocess.run(command, env=environment, capture_output=True).returncode:
        if process.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"{name} did not become healthy.")
        time.sleep(0.5)
    print(f"== {name} is healthy", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or os.geteuid():
        sys.exit(__doc__)
    if not os.environ.get(_INSIDE):
        os.environ[_INSIDE] = "1"
        os.execvp("unshare", ["unshare", "--net", "--mount", sys.executable, *sys.argv])
    sys.exit(rehearse(sys.argv[1], sys.argv[2:]))
