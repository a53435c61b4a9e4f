import os
import stat
from contextlib import ExitStack

import pytest
import redis
from hypothesis import given
from hypothesis import strategies as st

from config.folder import DataFolder
from config.server import binaries, postgres, records, valkey
from config.server.clients import connect
from config.server.console import StartError
from config.server.records import is_alive
from config.server.services import embedded_services
from tests.support.server import eventually


@pytest.fixture(autouse=True)
def _embed_both(monkeypatch):
    monkeypatch.delenv("FERNERY_DATABASE_URL", raising=False)
    monkeypatch.delenv("FERNERY_REDIS_URL", raising=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """In a private home, with a path too long for a socket and full of awkward characters."""
    home = tmp_path_factory.mktemp("home")
    home.chmod(0o700)
    folder = DataFolder(home / ("Ann's mémoire, 100% $HOME? " * 5) / "data")
    yield folder
    folder.short_path.unlink(missing_ok=True)


def show(folder, setting):
    with connect(folder) as session:
        return session.execute(f"SHOW {setting}").fetchone()[0]


def running(folder, name="postgres"):
    return records.find(folder.run / f"{name}.pid")


def test_the_services_are_private_durable_and_not_root(folder):
    with embedded_services(folder), redis.from_url(folder.redis_url) as cache:
        assert cache.config_get("port") == {"port": "0"}
        assert show(folder, "listen_addresses") == ""
        assert [show(folder, name) for name in ("fsync", "synchronous_commit")] == ["on", "on"]
        assert all(running(folder, name).uids().real != 0 for name in ("postgres", "valkey"))
    for private in (folder.path.parent.parent, folder.path / "postgres", folder.path / "valkey"):
        assert stat.S_IMODE(private.stat().st_mode) == 0o700


def test_the_services_outlive_whoever_started_them_and_stop_with_their_last_user(folder):
    with ExitStack() as second:
        with embedded_services(folder):
            second.enter_context(embedded_services(folder))
            processes = [running(folder), running(folder, "valkey")]
        assert show(folder, "jit") == "off"
        assert all(map(is_alive, processes))
    assert not any(map(is_alive, processes))


def test_a_killed_service_and_a_killed_keeper_both_come_back(folder):
    with embedded_services(folder) as services:
        for victim in (lambda process: process, lambda process: process.parent()):
            before = running(folder)
            victim(before).kill()
            eventually(lambda old=before: services.tend() or running(folder) not in (None, old))
            eventually(lambda: postgres.answers(folder))
            assert not is_alive(before)


def test_a_lock_file_that_names_some_other_process_does_not_stop_the_start(folder):
    with embedded_services(folder):
        left_by_a_crash = (folder.path / "postgres/postmaster.pid").read_text().splitlines()
    reused = "\n".join([str(os.getpid()), *left_by_a_crash[1:]])
    (folder.path / "postgres/postmaster.pid").write_text(reused)
    with embedded_services(folder):
        assert postgres.answers(folder)


def test_a_variable_replaces_only_its_own_service(tmp_path, monkeypatch):
    monkeypatch.setenv("FERNERY_DATABASE_URL", "postgresql:///elsewhere")
    folder = DataFolder(tmp_path)
    with embedded_services(folder):
        assert valkey.answers(folder)
    assert not (tmp_path / "postgres").exists()


def test_data_of_another_postgres_is_refused(tmp_path):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres/PG_VERSION").write_text("19\n")
    with pytest.raises(StartError, match="PostgreSQL 19"), embedded_services(DataFolder(tmp_path)):
        pass


def test_an_interrupted_install_is_made_again_and_a_finished_one_is_kept(tmp_path, monkeypatch):
    attempts = []

    async def link(prefix, downloads):
        attempts.append(prefix.exists())
        (prefix / "bin").mkdir(parents=True)
        (prefix / "bin/initdb").touch()
        if len(attempts) == 1:
            raise KeyboardInterrupt

    monkeypatch.setenv("FERNERY_PROGRAM_DIR", str(tmp_path))
    monkeypatch.setattr(binaries, "_download_and_link", link)
    with pytest.raises(KeyboardInterrupt):
        binaries.binary("initdb")
    assert binaries.binary("initdb") == binaries.binary("initdb")
    assert attempts == [False, False]


@given(st.integers(0, 2**42))
def test_shared_buffers_are_an_eighth_of_memory_within_bounds(memory):
    megabytes = int(postgres.tuning(memory)["shared_buffers"].removesuffix("MB"))
    assert 128 <= megabytes <= 2048
    assert megabytes in (128, 2048) or 0 <= memory / 8 - megabytes * 2**20 < 2**20
