"""A memory's files, in lists and on its own page."""

import base64

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.pages.markup import words
from tests.support.media import picture

WAV = b"RIFF\0\0\0\0WAVEfmt "
MARKUP = '"><img src=x onerror=alert(1)>'


def remember(person, files, text="The ferry is blue.", **fields):
    given = [{"filename": name, "data": base64.b64encode(data).decode()} for name, data in files]
    uid = person.call("memory_add", text=text, attachments=given, **fields)["id"]
    return person.call("memory_get", id=uid)


def names(person, memory):
    return [each["name"] for each in person.call("memory_get", id=memory["id"])["attachments"]]


def test_files_are_attached_and_removed(web, owner):
    memory = remember(owner, [("old.txt", b"old")])
    home = f"/app/memories/{memory['id']}"
    files = [SimpleUploadedFile("a.txt", b"a"), SimpleUploadedFile("b.png", picture())]
    web.post(f"{home}/attach/", {"file": files})
    reply = web.post(f"{home}/attach/", {"file": SimpleUploadedFile("c.txt", b"")}, follow=True)
    assert "empty" in words(reply)
    detach = f"{home}/detach/{memory['attachments'][0]['id']}/"
    assert "Remove this file? old.txt" in words(web.get(detach))
    assert names(owner, memory) == ["old.txt", "a.txt", "b.png"]
    web.post(detach)
    assert names(owner, memory) == ["a.txt", "b.png"]


def test_an_outsider_can_do_neither(outsiders_web, owner):
    memory = remember(owner, [("old.txt", b"old")])
    home = f"/app/memories/{memory['id']}"
    detach = f"{home}/detach/{memory['attachments'][0]['id']}/"
    replies = [outsiders_web.get(detach), outsiders_web.post(detach)]
    replies += [outsiders_web.post(f"{home}/attach/", {"file": SimpleUploadedFile("a", b"a")})]
    assert {reply.status_code for reply in replies} == {404}
    assert names(owner, memory) == ["old.txt"]


def test_every_list_shows_them_with_their_names_as_text(web, owner):
    memory = remember(owner, [(MARKUP, data) for data in (picture(), WAV, b"plain")])
    image, sound, plain = (f"/app/files/{each['id']}" for each in memory["attachments"])
    lists = ["/app/", "/app/memories/", "/app/search/?q=ferry", f"/app/memories/{memory['id']}/"]
    for reply in map(web.get, lists):
        assert f'<img src="{image}/thumbnail"' in reply.text
        assert f'<audio src="{sound}#t=0.00"' in reply.text
        assert f'href="{plain}" download' in reply.text
        assert "<img src=x" not in reply.text


@pytest.mark.parametrize(
    ("start", "offset", "label"),
    [(83.5, "83.50", "Play from 1:23"), ("soon", "0.00", "Play"), (-4, "0.00", "Play")],
)
def test_a_recording_starts_at_its_offset_if_that_is_one(web, owner, start, offset, label):
    remember(owner, [("talk.wav", WAV)], kind="speech", metadata={"start": start})
    reply = web.get("/app/memories/")
    assert f'#t={offset}"' in reply.text
    assert f"{label}</button>" in reply.text


def test_a_list_takes_no_query_for_each_file(web, owner, django_assert_max_num_queries):
    for number in range(12):
        remember(owner, [("a.wav", WAV + bytes([number]))], text=f"Plot {number} is sown")
    with django_assert_max_num_queries(10):
        assert web.get("/app/memories/").text.count("<audio") == 12
