import json
import signal
import sys

import psutil
import pytest

from config.server import records
from config.server.records import is_alive
from config.server.supervisor import Program, Supervisor
from tests.support.server import eventually

STUBBORN = """
import pathlib, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
time.sleep(600)
"""


def python(code, **options):
    return Program("sample", [sys.executable, "-c", code], environment={}, **options)


@pytest.fixture
def record(tmp_path):
    return tmp_path / "sample.pid"


@pytest.fixture
def sleeper(record):
    with python("import time; time.sleep(600)").open() as process:
        records.write(record, process.pid)
        yield process
        process.kill()


def test_a_recorded_process_is_ended(sleeper, record):
    records.end(record, stop_signal=signal.SIGTERM, grace_seconds=30)
    assert sleeper.wait() == -signal.SIGTERM
    assert not record.exists()


@pytest.mark.parametrize("change", [{"began": 0.01}, {"boot": "another"}, {"pid": None}])
def test_a_process_that_only_shares_the_id_is_left_alone(sleeper, record, change):
    record.write_text(json.dumps(json.loads(record.read_text()) | change))
    records.end(record, stop_signal=signal.SIGKILL, grace_seconds=0)
    assert sleeper.poll() is None


@pytest.mark.parametrize("content", ["", "12", "[]", '{"pid": -1}'])
def test_a_damaged_record_names_no_process(record, content):
    record.write_text(content)
    assert records.find(record) is None


def test_a_child_that_keeps_dying_is_restarted_ever_more_slowly(capsys):
    with Supervisor() as supervisor:
        child = supervisor.start(python("raise SystemExit(3)"))
        eventually(lambda: supervisor.tend() or child.failures == 3)
    assert capsys.readouterr().err.splitlines() == [
        f"The sample process ended with status 3; restarting in {pause} s."
        for pause in (0.2, 0.4, 0.8)
    ]


def test_a_child_that_will_not_stop_is_killed_with_what_it_started(record):
    with Supervisor() as supervisor:
        supervisor.start(python(STUBBORN, grace_seconds=0.1), record=record)
        child = records.find(record)
        family = [child, *eventually(psutil.Process(child.pid).children)]
    assert eventually(lambda: not any(map(is_alive, family)))
    assert not record.exists()
