"""The Docker and systemd files keep in step with the commands and the settings."""

import json
import re
import shlex
from pathlib import Path

import pytest
import typer
import yaml

from config.server.commands import register

ROOT = Path(__file__).parents[2]
FILES = [path for name in ("docker", "systemd") for path in sorted((ROOT / name).glob("[!.]*"))]


def commands():
    for name in ("compose.yaml", "compose.scale.yaml"):
        for service in yaml.safe_load((ROOT / "docker" / name).read_text())["services"].values():
            if service.get("image") == "fernery" or "extends" in service:
                yield [re.sub(r"\$\{\w+:-(.*)\}", r"\1", part) for part in service["command"]]
    dockerfile = (ROOT / "docker/Dockerfile").read_text()
    yield json.loads(re.search(r"^CMD (.*)", dockerfile, re.M)[1])
    yield shlex.split(re.search(r"&& fernery (.*)", dockerfile)[1])
    backup = (ROOT / "systemd/fernery-backup.service").read_text()
    yield shlex.split(re.search(r"bin/fernery (.*)", backup)[1])
    template = (ROOT / "systemd/fernery@.service").read_text()
    yield from ([name] for name in re.findall(r"fernery@(\w+)", template))


@pytest.mark.parametrize("arguments", list(commands()), ids=" ".join)
def test_each_command_and_its_options_exist(arguments):
    register(app := typer.Typer())
    command = typer.main.get_command(app).commands[arguments[0]]

    assert command.make_context(arguments[0], arguments[1:]).params.get("data_dir") is None


def test_each_setting_is_in_the_manual():
    named = {name for path in FILES for name in re.findall(r"FERNERY_\w+", path.read_text())}
    manual = (ROOT / "docs/configuration.md").read_text()

    assert len(named) > 8
    assert [name for name in named if f"`{name}`" not in manual] == []


def test_the_proxy_logs_no_key_and_no_address():
    deleted = re.findall(r"(\S+) delete", (ROOT / "docker/Caddyfile").read_text())

    assert {"request>headers", "request>uri"} <= set(deleted)
