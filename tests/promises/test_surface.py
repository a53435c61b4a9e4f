import json
import os
from pathlib import Path

from gateway.rest.openapi import whole_document
from tests.promises.surface import breaks, surface

SNAPSHOT = Path(__file__).with_name("surface.jsonl")


def test_whatever_programs_were_offered_still_is(db):
    present = surface(whole_document())
    promised = {
        name: set(words) for name, words in map(json.loads, SNAPSHOT.read_text().splitlines())
    }
    assert not list(breaks(promised, present))
    if os.environ.get("FERNERY_TEST_PROMISE"):
        lines = (json.dumps([name, sorted(present[name])]) + "\n" for name in sorted(present))
        SNAPSHOT.write_text("".join(lines))
    else:
        assert promised == present, "To promise what is new, run this with FERNERY_TEST_PROMISE=1."


def test_taking_away_and_demanding_more_are_breaks_and_offering_more_is_not():
    promised = {"add takes": {"text", "tags"}, "add needs": {"text"}}
    assert not list(breaks(promised, {"add takes": {"text", "tags", "at"}, "add needs": set()}))
    assert list(
        breaks(promised | {"get takes": set()}, {"add takes": {"text"}, "add needs": {"at"}})
    ) == [
        "add takes: no longer tags",
        "add needs: now also at",
        "get takes: it is gone",
    ]
