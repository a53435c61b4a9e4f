import hashlib
import json
from dataclasses import replace

import pytest

from core import limits, registry
from core.errors import Forbidden, InvalidArgument, NotFound, TooLarge
from core.schema import prompt_schema
from memory.files.attachments import attach
from memory.files.blobs import placeholder_blob
from memory.models import Blob, Memory
from tests.memory.files.helpers import add, attached, download, given, names, stored_files

PLAN = b"the plan of the attic"
PLAN_HASH = hashlib.sha256(PLAN).hexdigest()


def text_of(person, tool, **arguments):
    return registry.call(person.caller, tool, arguments).text


def test_a_memory_shows_its_files_wherever_it_is_shown(owner, settings):
    memory = add(owner, "The attic was measured", given(PLAN, "C:\\Users\\me\\plan.png"))
    [file] = memory["attachments"]
    assert file == {
        "id": file["id"],
        "name": "plan.png",
        "media_type": "text/plain",
        "size": len(PLAN),
        "sha256": PLAN_HASH,
        "url": f"{settings.PUBLIC_URL}/api/v1/attachments/{file['id']}",
    }
    assert owner.call("memory_recall", query="attic")["hits"][0]["attachments"] == [file]
    assert owner.call("memory_list")["items"][0]["attachments"] == [file]
    assert f"attached: plan.png [{file['id']}]" in text_of(owner, "memory_recall", query="attic")
    assert add(owner, "The cellar is dry")["attachments"] == []


def test_the_same_bytes_are_stored_once_in_a_space(owner, outsider):
    items = [{"text": f"Copy {n}", "attachments": [given(PLAN, f"{n}.txt")]} for n in range(3)]
    owner.call("memory_add_many", items=items)
    attached(owner, PLAN)
    assert stored_files() == [PLAN_HASH]
    attached(outsider, PLAN)
    assert stored_files() == [PLAN_HASH] * 2


def test_a_duplicate_adds_only_its_new_files(owner):
    first = add(owner, "The attic was measured", given(PLAN, "plan"))
    again = add(owner, "The attic was measured", given(PLAN, "plan"), given(b"sums", "sums"))
    assert (again["id"], names(again)) == (first["id"], ["plan", "sums"])
    assert again["attachments"][0] == first["attachments"][0]


def test_an_update_keeps_replaces_or_clears_the_list(owner, committed):
    memory = add(owner, "The attic was measured", given(PLAN, "plan"), given(b"sums", "sums"))
    plan, sums = memory["attachments"]
    assert owner.call("memory_update", id=memory["id"], title="A")["attachments"] == [plan, sums]
    resent = owner.call("memory_update", id=memory["id"], attachments=[plan, sums])
    assert resent["attachments"] == [plan, sums]
    with committed():
        wanted = [{"id": plan["id"]}, given(b"photo", "photo")]
        updated = owner.call("memory_update", id=memory["id"], attachments=wanted)
    assert (names(updated), updated["attachments"][0]) == (["plan", "photo"], plan)
    assert sums["sha256"] not in stored_files()
    with committed():
        assert owner.call("memory_update", id=memory["id"], attachments=None)["attachments"] == []
    assert stored_files() == []


def test_adding_under_a_known_external_id_replaces_the_files(owner):
    def status(*files):
        return owner.call("memory_add", text="Plan", external_id="1", attachments=[*files])[
            "status"
        ]

    assert status(given(PLAN)) == "created"
    assert status(given(PLAN)) == "duplicate"
    assert status(given(b"redrawn", "new")) == "updated"
    assert names(owner.call("memory_list")["items"][0]) == ["new"]


def test_a_correction_keeps_the_files(owner):
    old = add(owner, "The attic is 20 m2", given(PLAN, "plan"))
    new = owner.call("memory_correct", id=old["id"], text="The attic is 26 m2")
    [file] = owner.call("memory_get", id=new["id"])["attachments"]
    assert download(owner.key, file).getvalue() == PLAN


@pytest.mark.parametrize(
    ("file", "problem"),
    [
        ({"filename": "a"}, "filename and data"),
        ({"filename": "a", "data": ""}, "empty"),
        ({"filename": "a", "data": "~/plan.pdf"}, "not base64"),
        ({"id": "abc", **given(PLAN)}, "id alone"),
    ],
)
def test_a_bad_file_is_refused_by_its_place(owner, file, problem):
    with pytest.raises(InvalidArgument, match=rf"attachments\[1\].*{problem}"):
        add(owner, "Plan", given(PLAN), file)
    assert stored_files() == []


def test_a_memory_carries_only_so_many(owner):
    files = [given(PLAN, str(n)) for n in range(limits.ATTACHMENTS + 1)]
    with pytest.raises(TooLarge):
        add(owner, "Plan", *files)
    add(owner, "Plan", *files[:-1])
    with pytest.raises(TooLarge, match="already known"):
        add(owner, "Plan", files[-1])


def test_an_id_names_only_a_file_of_the_callers_own(owner, outsider):
    kept = {"id": attached(owner, PLAN, collection="home")["id"]}
    assert names(add(owner, "Another", kept)) == ["notes.txt"]
    for stranger in (outsider, replace(owner, caller=replace(owner.caller, collection="work"))):
        with pytest.raises(NotFound):
            add(stranger, "Mine", kept)
    reader = replace(outsider, caller=replace(outsider.caller, shared=(owner.caller.space,)))
    with pytest.raises(Forbidden):
        add(reader, "Mine", kept)


def with_placeholder(person, collection):
    uid = add(person, "Imported", collection=collection)["id"]
    blob = placeholder_blob(person.caller.space.pk, sha256=PLAN_HASH, size=21, media_type="a/b")
    attach(Memory.objects.get(uid=uid).pk, [(blob, "plan")])
    return person.call("memory_get", id=uid)["attachments"][0]


def test_a_placeholder_is_filled_when_its_collection_gets_the_bytes(owner, committed):
    file = with_placeholder(owner, "home")
    assert (file["sha256"], file["url"]) == (PLAN_HASH, None)
    assert "without its bytes" in download(owner.key, file).json()["error"]["message"]
    with committed():
        attached(owner, PLAN, collection="home")
    assert download(owner.key, file).getvalue() == PLAN
    assert Blob.objects.get().stored


def test_a_placeholder_takes_the_bytes_that_its_collection_has(owner):
    attached(owner, PLAN, collection="home")
    assert download(owner.key, with_placeholder(owner, "home")).getvalue() == PLAN


def test_knowing_a_hash_opens_nothing_of_another_collection(owner):
    before = with_placeholder(owner, "early")
    attached(owner, PLAN, collection="home")
    after = with_placeholder(owner, "late")
    assert [download(owner.key, each).status_code for each in (before, after)] == [404, 404]


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"page": 3, "metadata": {"file": "tax/2024.pdf"}}, "all.zip > tax/2024.pdf p. 3]"),
        ({"kind": "speech", "metadata": {"start": 65.9}}, "all.zip at 1:05]"),
        ({"kind": "speech", "metadata": {"start": 3725}}, "all.zip at 1:02:05]"),
        ({"kind": "speech", "metadata": {"start": "noon", "file": [1]}}, "all.zip]"),
        ({"metadata": {"start": 12}}, "all.zip]"),
    ],
)
def test_a_model_is_told_the_place_in_the_source(owner, fields, shown):
    assert shown in text_of(
        owner, "memory_get", id=add(owner, "A", source="all.zip", **fields)["id"]
    )


def test_the_argument_costs_a_model_little():
    schema = prompt_schema(registry.get_tool("memory_add"))["properties"]["attachments"]
    assert set(schema["items"]["properties"]) == {"filename", "data", "id"}
    assert len(json.dumps(schema)) < 300
