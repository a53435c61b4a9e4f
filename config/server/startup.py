"""What every server command does first: choose the folder, load Django, reach the services."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
import redis
from django.conf import settings
from django.db import connection

from config import environment
from config.folder import DataFolder
from config.server import records
from config.server.clients import connect
from config.server.console import StartError, one_line
from config.server.services import Services, embedded_services
from config.server.upgrade import upgrade

# Requests and tasks are the unit of parallelism: thread pools inside numpy would only fight them
# for cores, and an allocator arena for each thread would only hold memory.
PROCESS_DEFAULTS = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def choose_folder(data_dir: Path | None) -> DataFolder:
    """Also sets the environment, so that Django's settings and every child agree with us."""
    if data_dir:
        os.environ["FERNERY_DATA_DIR"] = str(data_dir)
    folder = DataFolder.from_environment()
    os.environ["FERNERY_DATA_DIR"] = str(folder.path)
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    for name, value in PROCESS_DEFAULTS.items():
        os.environ.setdefault(name, value)
    folder.create()
    return folder


@contextmanager
def opened(folder: DataFolder, *, migrate: bool = True) -> Iterator[Services]:
    """Django, ready to use, on services that run at least until the block ends."""
    django.setup()
    _refuse_wrong_database(folder)
    with embedded_services(folder) as services:
        try:
            _check_redis()
            if migrate:
                upgrade(folder)
            else:
                connect(folder).close()
            yield services
        finally:
            release_database()


def release_database() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


def _refuse_wrong_database(folder: DataFolder) -> None:
    embedded = not environment.text("DATABASE_URL")
    if embedded and folder.serving().external_database and records.find(folder.run / "web.pid"):
        raise StartError(
            "The server on this folder uses FERNERY_DATABASE_URL. Set it for this command too."
        )


def _check_redis() -> None:
    try:
        with redis.from_url(settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=5) as link:
            link.ping()
    except (redis.RedisError, ValueError, TypeError) as error:
        raise StartError(f"Cannot reach Redis (FERNERY_REDIS_URL): {one_line(error)}") from None
