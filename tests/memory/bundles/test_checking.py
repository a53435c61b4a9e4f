"""A bundle is untrusted: a bad one is refused by name, and stores nothing."""

import gzip
import hashlib
import json
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import limits
from core.errors import InvalidArgument, TooLarge
from memory.bundles.checking import read_bundle
from memory.bundles.plan import Plan
from memory.models import Memory
from tests.support.bundles import import_

NOW = "2024-05-01T12:00:00Z"
HEAD = b'{"format":"fernery-bundle","version":1,'
ENDED = {"status": "superseded", "valid_until": NOW}
FILE = {"sha256": hashlib.sha256(b"a").hexdigest(), "size": 1, "media_type": "text/plain"}
REVISION = {"memory": 1, "reason": "updated", "status": "current"}
REVISION |= dict.fromkeys(("known_from", "known_until", "valid_from"), NOW)
DECISION = {"ref": 1, "scenario": "A", "choice": "B", "recorded_at": NOW}
SOURCE = {"ref": 1, "name": "a.md", "created_at": NOW}


def bundle(*memories, **sections):
    times = dict.fromkeys(("at", "valid_from", "recorded_at", "revised_at"), NOW)
    items = [
        {"ref": ref, "text": f"Fact {ref}"} | times | each
        for ref, each in enumerate(memories or [{}], 1)
    ]
    return HEAD + json.dumps({"memories": items} | sections).encode()[1:]


def with_number(number):
    return bundle({"metadata": {"n": 77}}).replace(b"77", number)


def check(folder, data):
    (folder / "bundle").write_bytes(data)
    with closing(Plan(":memory:", space_id=1, collection=None)) as plan:
        read_bundle(folder / "bundle", plan, on_progress=lambda _: None, warn=lambda _: None)
        return [item.text for _, batch in plan.batches("memories") for item in batch]


REFUSED = {
    "memory_ingest": [b"%PDF-1.7", b"[1]", b'{"a": 1}', gzip.compress(b"Dear Ann"), b"\xff\xfe{\0"],
    "version 2 bundle": [HEAD.replace(b"1", b"2") + b'"memories":[7]}'],
    "no valid version": [b'{"format":"fernery-bundle"}'],
    "is cut off": [gzip.compress(bundle())[:-4], gzip.compress(bundle())[:40], bundle()[:-9]],
    "gzip is damaged": [gzip.compress(bundle())[:-8] + bytes(8)],
    "damaged": [bundle() + b"{}", with_number(b"NaN"), with_number(b"9" * 5000)],
    "finite": [with_number(b"1e999")],
    "64 bits": [with_number(b"9" * 30)],
    "memories must be a list": [HEAD + b'"memories":{}}'],
    "nested more than": [HEAD + b'"memories":' + b"[" * 10**5, HEAD + b'"new":' + b"[" * 10**5],
    r"memories\[0\]: text": [bundle({"text": text}) for text in (" \0", "a" * 200_001, None)],
    r"memories\[1\]: metadata is": [bundle({}, {"metadata": {"a": "b" * 70_000}})],
    r"memories\[0\]: (type|at|helpful|position)": [
        bundle(each)
        for each in ({"type": "x"}, {"at": "soon"}, {"helpful": 2**31}, {"position": 2**24})
    ],
    "ends before": [bundle({"valid_until": "2001-01-01"})],
    "no successor": [bundle({"successor": 2}, {})],
    r"memories\[1\]: memories\[0\] is already": [
        bundle({}, {"ref": 1}),
        bundle({"key": "k"}, {"key": "k"}),
        bundle({"external_id": "e"}, {"external_id": "e"}),
    ],
    "lead back to it": [
        bundle(ENDED | {"successor": 1}),
        bundle(*(ENDED | {"successor": ref} for ref in (2, 3, 2))),
    ],
    "does not hold": [
        bundle(ENDED | {"successor": 9}),
        bundle({"attachments": [{"name": "a", "sha256": FILE["sha256"]}]}),
        bundle(revisions=[REVISION | {"memory": 9}]),
        bundle(decisions=[DECISION | {"premises": [{"memory": 9, "relied_at": NOW}]}]),
        bundle(outcomes=[{"decision": 1, "held": True, "recorded_at": NOW}]),
    ],
    r"revisions\[0\]: fields": [
        bundle(revisions=[REVISION | {"fields": {name: None}}]) for name in ("text", "at", "tags")
    ],
    "conflict with itself": [
        bundle(conflicts=[{"earlier": 1, "later": 1, "why": "", "raised_at": NOW}])
    ],
    "does not come before it": [bundle(decisions=[DECISION | {"caused_by": [1]}])],
    r"files\[0\]: its data": [bundle(files=[FILE | {"data": data}]) for data in ("Yg==", "é")],
    r"sources\[0\]": [
        bundle(sources=[SOURCE | {"url": "file:///notes/a.md"}]),
        bundle(sources=[SOURCE | {"options": {"title": ["a"]}}]),
    ],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_bundle_is_refused_with_its_cause(tmp_path, cause):
    for data in REFUSED[cause]:
        with pytest.raises((InvalidArgument, TooLarge), match=cause):
            check(tmp_path, data)


def test_a_text_may_be_all_digits_and_a_number_may_use_64_bits(tmp_path):
    assert check(tmp_path, bundle({"text": "9" * 5000})) == ["9" * 5000]
    assert check(tmp_path, with_number(b"%d" % (2**64 - 1))) == ["Fact 1"]


def test_expansion_and_the_size_of_an_item_are_limited(tmp_path, monkeypatch):
    with pytest.raises(TooLarge, match=r"memories\[0\] passes the limit"):
        check(tmp_path, HEAD + b'"memories":[[' + b"0," * limits.BUNDLE_ITEM_VALUES + b"0]]}")
    padded = gzip.compress(HEAD + b" " * 4_000_000 + b'"memories":[]}')
    monkeypatch.setattr(limits, "BUNDLE_ITEM_BYTES", 2**21)
    with pytest.raises(TooLarge, match="passes the limit of 2 MB"):
        check(tmp_path, padded)
    monkeypatch.setattr(limits, "BUNDLE_FREELY_EXPANDED_BYTES", 2**20)
    with pytest.raises(TooLarge, match="unpacks to more than 1 MB"):
        check(tmp_path, padded)


def test_nothing_is_stored_unless_all_is_valid(owner):
    job = import_(owner, bundle(*[{}] * 300, {"type": "rumour"}))

    assert job["status"] == "failed"
    assert job["error"].startswith("saved.json.gz cannot be imported: memories[300]: type:")
    assert not Memory.objects.exists()


@settings(max_examples=40)
@given(place=st.integers(0, 400), noise=st.binary(max_size=4), is_zipped=st.booleans())
def test_damage_gives_a_refusal_or_the_same_count(tmp_path_factory, place, noise, is_zipped):
    whole = gzip.compress(bundle({}, {}), mtime=0) if is_zipped else bundle({}, {})
    place %= len(whole)
    with suppress(InvalidArgument, TooLarge):
        texts = check(
            tmp_path_factory.mktemp("damaged"), whole[:place] + noise + whole[place + 1 :]
        )
        # A section whose name was damaged is an unknown one.
        assert len(texts) in ((2,) if is_zipped else (0, 2))
