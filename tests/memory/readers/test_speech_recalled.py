import pytest

from tests.support.ingest import ingest
from tests.support.media import WHISPER, recorded, say, silence


@pytest.mark.parametrize(
    "saved_as", [{}, {"kind": "mp4", "codec": "aac", "video": True}], ids=["wav", "video"]
)
def test_what_was_said_is_recalled_with_its_offset(owner, settings, saved_as):
    settings.WHISPER = WHISPER
    ferry = say("The ferry leaves the harbour on Thursday morning.")
    pump = say("We agreed to replace the water pump before winter.")

    job = ingest(owner, recorded(ferry, silence(20), pump, **saved_as), "meeting", keep=True)

    assert (job["status"], job["added"]) == ("done", 2), job["error"]
    hit = owner.call("memory_recall", query="What needs replacing?")["hits"][0]
    assert "water pump" in hit["text"].lower()
    assert hit["metadata"]["start"] == pytest.approx(23, abs=1.5)
    assert hit["attachments"][0]["name"] == "meeting"
