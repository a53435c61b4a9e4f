import os

from benchmarks.faults.audit import audit
from benchmarks.faults.faults import FAULTS
from benchmarks.faults.load import Load, new_code, sentence
from benchmarks.faults.measuring import check_faults, measure_faults
from tests.support.server import clean_environment
from tests.support.thorough import thorough


def test_the_audit_notices_a_lost_write_and_a_doubled_one(server):
    with Load(server.url, server.key("audited@example.com")) as load:
        for _ in range(3):
            load.write()
        load.written[new_code()] = "never stored"
        for _ in range(2):
            load.call("memory_add", json={"text": sentence("T0000000000009")})

        found = audit(load, clean_environment(FERNERY_DATA_DIR=str(server.data_dir)))

    assert (found.acknowledged, found.lost, found.doubled) == (4, 1, 1)


@thorough
def test_every_promise_holds_under_every_fault():
    names = [name for name in FAULTS if name != "disk" or not os.geteuid()]

    assert [check for check in check_faults(measure_faults(names)) if not check.holds] == []
