"""Public files of every kind, against what their manifest expects."""

import json
import os
from pathlib import Path

import pytest

from memory.models import Memory
from memory.readers import ocr
from tests.support.ingest import ingest

FOLDER = Path(os.environ.get("FERNERY_TEST_SHARED_DIR", "")) / "samples"
MANIFEST = FOLDER / "manifest.json"
SAMPLES = json.loads(MANIFEST.read_text()) if os.environ.get("FERNERY_TEST_SHARED_DIR") else []

pytestmark = pytest.mark.skipif(not SAMPLES, reason="FERNERY_TEST_SHARED_DIR is not set")


def shown(memories):
    return " ".join(" ".join(f"{each['title'] or ''} {each['text']}" for each in memories).split())


def stored(person, collection):
    return person.call("memory_list", collection=collection, limit=1000)["items"]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["file"])
def test_a_sample_gives_what_its_manifest_expects(owner, sample):
    path = FOLDER / sample["file"]
    named = ingest(owner, path.read_bytes(), path.name, collection="named")
    bare = ingest(owner, path.read_bytes(), path.stem, collection="bare")

    if sample["expect"] == "error" or (sample["expect"] == "no_text" and not ocr.available()):
        cause = "password" if sample["expect"] == "error" else "Tesseract"
        for job in (named, bare):
            assert (job["status"], job["added"]) == ("failed", 0)
            assert path.stem in job["error"]
            assert cause in job["error"]
        return

    assert (named["status"], named["error"]) == ("done", None)
    memories = stored(owner, "named")
    text = shown(memories)
    assert sorted(shown([each]) for each in stored(owner, "bare")) == sorted(
        shown([each]) for each in memories
    )
    for phrase in [
        *sample["must_contain"],
        *sample.get("dates_iso", ()),
        sample.get("ocr_text", ""),
    ]:
        assert phrase in text
    for phrase in sample["must_not_contain"]:
        assert phrase not in text
    assert sample.get("messages", len(memories)) == len(memories)
    in_order = (
        Memory.objects.filter(collection__name="named").order_by("pk").values("title", "text")
    )
    places = [shown(in_order).index(phrase) for phrase in sample.get("must_be_in_order", ())]
    assert places == sorted(places)
    if sample["question"]:
        hits = owner.call("memory_recall", query=sample["question"], collection="named")["hits"]
        assert sample["answer_phrase"] in shown(hits[:5])
        assert hits[0]["source"] == path.name
