import os
import runpy
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config import environment
from config.environment import BadSetting
from config.folder import DataFolder, Serving
from config.settings import base


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data")


@pytest.fixture
def load(folder, monkeypatch):
    def settings(**variables):
        unset = {"DATABASE_URL": "", "REDIS_URL": "", "DATA_DIR": str(folder.path)}
        for name, value in (unset | variables).items():
            monkeypatch.setenv(f"FERNERY_{name}", value)
        return SimpleNamespace(**runpy.run_path(base.__file__))

    return settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("RATE_LIMIT", "lots"),
        ("RATE_LIMIT", "-1"),
        ("WORKERS", "0"),
        ("SIGNUP", "ajar"),
        ("TRUSTED_PROXIES", "10.0.0.0/8, the-proxy"),
        ("MCP_ORIGINS", "app.example.com"),
        ("BACKUP_BEFORE_MIGRATING", "loud\nand clear"),
        ("PUBLIC_URL", "memory.example.com"),
        ("PUBLIC_URL", "https://example.com/memory"),
        ("PUBLIC_URL", "http://example.com:port"),
        ("EMBEDDER_URL", "ftp://example.com"),
        ("DATABASE_URL", "mysql://ann:hunter2@example.com/memory"),
        ("DATABASE_URL", "postgresql://ann:hunter2@example.com"),
        ("REDIS_URL", "amqp://ann:hunter2@example.com"),
        ("REDIS_URL", "redis://:hunter2@example.com/first"),
        ("DATA_DIR", "/dev/null/data"),
    ],
)
def test_a_bad_value_gives_one_line_that_names_it_and_shows_no_password(load, folder, name, value):
    with pytest.raises(BadSetting, match=f"^FERNERY_{name} ") as raised:
        load(**{name: value})
    assert "\n" not in str(raised.value)
    assert "hunter2" not in str(raised.value)
    assert not folder.path.exists()


@given(
    st.sampled_from(["", "http://", "redis://", "unix://", "postgresql://", "dbname="]),
    st.text(st.sampled_from("ab1 :/@?=&%[]#'²é\n")),
)
def test_any_value_is_read_or_refused_and_never_crashes(start, rest):
    readers = [environment.origin, environment.redis_url, environment.database]
    with mock.patch.dict(os.environ, FERNERY_PROBE=start + rest):
        for read in [*readers, lambda name: environment.integer(name, 0)]:
            with suppress(BadSetting):
                assert isinstance(read("PROBE"), str | int | dict)


def test_the_secret_is_made_once_and_kept_private(folder):
    with ThreadPoolExecutor(8) as pool:
        (secret,) = set(pool.map(lambda _: folder.secret(), range(8)))
    assert len(secret) >= 50
    assert stat.S_IMODE((folder.path / "secret").stat().st_mode) == 0o600
    assert stat.S_IMODE(folder.path.stat().st_mode) == 0o700


def test_a_given_secret_needs_no_data_folder(load, folder):
    assert load(SECRET_KEY="mine").SECRET_KEY == "mine"
    assert not folder.path.exists()


def test_by_default_only_loopback_names_are_served(load):
    settings = load()
    assert settings.PUBLIC_URL == "http://127.0.0.1:8700"
    assert set(settings.ALLOWED_HOSTS) == {"127.0.0.1", "localhost", "[::1]"}
    assert not settings.SESSION_COOKIE_SECURE
    assert settings.SECURE_PROXY_SSL_HEADER is None


def test_an_https_address_secures_cookies_and_trusts_the_proxy(load):
    settings = load(PUBLIC_URL="https://Memory.example.com/", ALLOWED_HOSTS="a.example, b.example")
    assert settings.CSRF_TRUSTED_ORIGINS == ["https://memory.example.com"]
    assert {"memory.example.com", "a.example", "b.example"} < set(settings.ALLOWED_HOSTS)
    assert settings.SESSION_COOKIE_SECURE
    assert settings.CSRF_COOKIE_SECURE
    assert settings.SECURE_PROXY_SSL_HEADER == ("HTTP_X_FORWARDED_PROTO", "https")


def test_a_server_on_every_interface_takes_any_name_until_it_is_told_one(load, folder):
    folder.create()
    folder.record_serving(Serving(host="0.0.0.0", port=9000))
    assert (load().PUBLIC_URL, load().ALLOWED_HOSTS) == ("http://127.0.0.1:9000", ["*"])
    assert "*" not in load(PUBLIC_URL="http://box.example:9000").ALLOWED_HOSTS


def test_a_database_url_keeps_its_escapes_and_options(load):
    url = "postgres://ann:p%40ss@db.example:6432/memory?sslmode=require&options=-c%20work_mem%3D9MB"
    database = load(DATABASE_URL=url).DATABASES["default"]
    assert [database[part] for part in ("USER", "PASSWORD", "HOST", "PORT", "NAME")] == [
        *("ann", "p@ss", "db.example", "6432", "memory")
    ]
    assert database["OPTIONS"]["sslmode"] == "require"
    assert database["OPTIONS"]["options"] == "-c jit=off -c work_mem=9MB"


def test_a_folder_in_use_by_someone_else_is_refused(folder, monkeypatch):
    folder.create()
    monkeypatch.setattr(os, "geteuid", lambda: folder.run.stat().st_uid + 1)
    with pytest.raises(BadSetting, match="run as that user"):
        folder.create()


def test_only_the_web_processes_go_through_pgbouncer(load):
    with pytest.raises(BadSetting, match="needs FERNERY_DATABASE_URL"):
        load(PGBOUNCER_URL="postgresql://pooler/memory")
    both = {"DATABASE_URL": "postgresql://db/memory", "PGBOUNCER_URL": "postgresql://pooler/alias"}
    web, worker = (load(**both, ROLE=role).DATABASES["default"] for role in ("web", "worker"))

    assert (web["HOST"], web["DISABLE_SERVER_SIDE_CURSORS"]) == ("pooler", True)
    assert "options" not in web["OPTIONS"]
    assert load(**both, ROLE="web").DATABASE_NAME == "memory"
    assert (worker["HOST"], worker["DISABLE_SERVER_SIDE_CURSORS"]) == ("db", False)
