"""A backup or a restore in the wrong surroundings destroys nothing."""

from pathlib import Path

import pytest

from config.backups.making import UNPACKED
from tests.support.server import run_fernery

KEPT = min((Path(__file__).parents[1] / "promises/data").glob("*/backup.zip"))
ONE_FILE = """
CREATE TABLE django_migrations (app text, name text);
CREATE TABLE memory_memory ();
CREATE TABLE memory_job (uid text, files text[]);
CREATE TABLE memory_blob AS SELECT 7 AS space_id, 7 AS id, 'abc' AS sha256, true AS stored
"""


@pytest.fixture
def run(external, tmp_path):
    return lambda *arguments: run_fernery(*arguments, "--data-dir", tmp_path, env=external)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "files/blobs/7/7/abc").parent.mkdir(parents=True)
    path.write_text("The only copy")
    return path


def test_a_backup_that_lacks_files_pushes_out_no_complete_one(run, sql, file, tmp_path):
    sql(ONE_FILE)
    complete = Path(run("backup", "--keep", "1").stdout.strip())
    file.unlink()

    *_, lacking = (Path(run("backup", "--keep", "1").stdout.strip()) for _ in range(2))

    assert set((tmp_path / "backups").iterdir()) == {complete, lacking}
    assert lacking.name.startswith("incomplete-")


def test_a_backup_removes_what_a_killed_restore_unpacked(run, sql, file, tmp_path):
    sql(ONE_FILE)
    (left := tmp_path / "run" / f"{UNPACKED}x").mkdir(parents=True)
    (left / "script").write_text("Every memory")

    assert (run("backup").returncode, left.exists()) == (0, False)


@pytest.mark.parametrize("schema", ["SELECT", f"{ONE_FILE}; CREATE TABLE memory_space ()"])
def test_a_restore_into_an_empty_database_spares_the_files_of_another(run, sql, file, schema):
    sql(schema).connection.close()

    told = run("restore", KEPT, "--yes")

    assert (told.returncode, file.exists()) == (1, True)
    assert "FERNERY_S3_PREFIX" in told.stderr
