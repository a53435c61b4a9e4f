import io

import pytest
from PIL import Image

from core import registry
from core.errors import InvalidArgument
from memory.images.pictures import SIDE, pictures_of_hits
from memory.models import Job
from tests.support.media import picture
from tests.support.memory import work


def found(person, query, **arguments):
    return [
        hit["id"] for hit in person.call("memory_recall_image", query=query, **arguments)["hits"]
    ]


def test_an_image_is_found_by_caption_and_name_and_the_reply_says_so(owner, add_image):
    boat = add_image(owner, picture("red"), caption="A red boat at anchor")
    shed = add_image(owner, picture("green"), "garden_shed.png")
    owner.call("memory_add", text="A red boat at anchor needs a light")

    reply = registry.call(owner.caller, "memory_recall_image", {"query": "red boat"})

    assert [hit["id"] for hit in reply.data["hits"]] == [boat, shed]
    assert reply.data["method"] == "text"
    assert "by caption, file name" in reply.text
    assert "turn on CLIP" in reply.text
    assert found(owner, "garden shed", k=1) == [shed]


def test_the_finished_reply_names_the_memory(owner, encoded):
    started = owner.call("memory_add_image", data=encoded(picture()), caption="Fog", tags=["sky"])
    work()

    reply = registry.get_tool("memory_add_image").follow(owner.caller, started).data

    memory = owner.call("memory_get", id=reply["id"])
    assert (started["id"], reply["status"], reply["method"]) == (None, "done", "text")
    assert (memory["kind"], memory["tags"]) == ("image", ["sky"])
    assert memory["attachments"][0]["media_type"] == "image/png"


def test_images_of_one_name_stay_apart_and_one_image_stays_one(owner, add_image):
    red = add_image(owner, picture("red"), caption="First try")
    blue = add_image(owner, picture("blue"), caption="First try")
    again = add_image(owner, picture("red"), caption="A poppy field")

    assert again == red != blue
    assert found(owner, "poppy field", k=1) == [red]
    assert owner.call("memory_stats")["memories"] == 2


def test_a_named_source_holds_its_latest_image(owner, add_image):
    add_image(owner, picture("red"), source="webcam", caption="The yard")
    blue = add_image(owner, picture("blue"), source="webcam", caption="The yard")
    assert found(owner, "yard") == [blue]


def test_a_long_scan_is_found_once_by_any_of_its_passages(owner, add_image, needs_tesseract):
    pages = [Image.open(io.BytesIO(picture(text=f"The pump is {how}"))) for how in ("old", "rusty")]
    pages[0].save(file := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    add_image(owner, file.getvalue())

    [hit] = owner.call("memory_recall_image", query="rusty pump")["hits"]

    assert (hit["page"], hit["match"]) == (2, "The pump is rusty")


def test_any_memory_with_an_image_is_found_by_those_who_may_read_it(owner, outsider, encoded):
    attachments = [{"data": encoded(picture("red", size=(2000, 1000))), "filename": "a.png"}]
    owner.call("memory_add", text="The leak under the sink", attachments=attachments, tags=["home"])

    reply = owner.call("memory_recall_image", query="leak under the sink")

    [shown] = pictures_of_hits(owner.caller, reply)
    assert Image.open(io.BytesIO(shown.data)).size == (SIDE, SIDE // 2)
    assert found(owner, "leak under the sink", tags=["work"]) == []
    assert found(outsider, "leak under the sink") == []


def test_what_is_not_an_image_is_refused_at_once(owner, encoded):
    with pytest.raises(InvalidArgument, match=r"notes\.png: it is not a whole JPEG"):
        owner.call("memory_add_image", data=encoded(b"Dear diary"), filename="notes.png")
    assert not Job.objects.exists()


def test_an_example_image_needs_clip(owner, encoded):
    with pytest.raises(InvalidArgument, match="needs CLIP"):
        owner.call("memory_recall_image", data=encoded(picture()))


def test_recall_goes_on_by_text_when_clip_cannot_load(owner, add_image, settings, monkeypatch):
    boat = add_image(owner, picture("red"), caption="A red boat")
    monkeypatch.setattr("memory.images.model._has_torch", lambda: True)
    settings.CLIP = "/nowhere/clip"

    reply = owner.call("memory_recall_image", query="red boat")

    assert ([hit["id"] for hit in reply["hits"]], reply["method"]) == ([boat], "text")
    assert "CLIP could not be used" in reply["warnings"][0]
