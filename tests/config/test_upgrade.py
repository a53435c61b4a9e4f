import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg.conninfo import make_conninfo

from config.folder import DataFolder
from config.server.binaries import binary
from config.server.console import StartError
from config.server.upgrade import upgrade
from tests.support.server import run_fernery


def test_from_an_empty_database_through_an_upgrade_to_a_newer_release(external, sql, tmp_path):
    def create_key(email="ines@example.com", **env):
        arguments = ["key", "create", "--email", email, "--data-dir", tmp_path]
        return run_fernery(*arguments, env=external | env)

    def has_sessions():
        return sql("SELECT to_regclass('django_session')").fetchone()[0] is not None

    with ThreadPoolExecutor() as pool:
        racers = list(pool.map(create_key, ["ines@example.com", "tomas@example.com"]))
    assert [racer.returncode for racer in racers] == [0, 0]
    assert sorted(racer.stderr for racer in racers) == ["", "Migrating the database.\n"]
    assert not (tmp_path / "backups").exists()

    sql("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")
    (tmp_path / "backups/.unfinished.dump").mkdir(parents=True)
    assert "Nothing was migrated, because the backup failed" in create_key().stderr
    assert not has_sessions()

    (tmp_path / "backups/.unfinished.dump").rmdir()
    assert create_key().returncode == 0
    assert has_sessions()
    (dump,) = (tmp_path / "backups").iterdir()
    saved = subprocess.check_output([binary("pg_restore"), "--file=-", dump], text=True)
    assert "tomas@example.com" in saved
    assert "django_session" not in saved

    # Left from when Stripe was configured. It sorts first, and is passed over.
    sql("INSERT INTO django_migrations (app, name, applied) VALUES ('djstripe', '0001_x', now())")
    sql("INSERT INTO django_migrations (app, name, applied) VALUES ('memory', '9999_x', now())")
    refused = create_key()
    assert (refused.returncode, refused.stdout) == (1, "")
    (line,) = refused.stderr.splitlines()
    assert "newer release (it has the migration memory.9999_x)" in line


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("extension_control_path=/nonexistent", "lacks pgvector"),
        ("role=pg_monitor", "Have a superuser run CREATE EXTENSION vector"),
    ],
)
def test_a_database_without_pgvector_is_refused(
    empty_database, monkeypatch, tmp_path, option, advice
):
    url = make_conninfo(empty_database, options=f"-c {option}")
    monkeypatch.setenv("FERNERY_DATABASE_URL", url)
    with pytest.raises(StartError, match=advice):
        upgrade(DataFolder(tmp_path))
