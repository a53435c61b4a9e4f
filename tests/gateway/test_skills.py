import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from skills.format import read_skills, write_zip
from tests.support.agents import make_agent
from tests.support.skills import files, make_skill

TEA = "skills/brew-tea/"


def test_a_skill_is_made_changed_restored_exported_and_deleted(api, owner, failure):
    make_agent(owner, "cook")
    extras = [{"path": "a.bin", "data": "AP8="}, {"path": "page.html", "text": "<b>"}]
    made = api.post("skills/", skill_md=files().skill_md, files=extras, agents=["cook"])
    assert (made.status_code, made.json()["agents"]) == (201, ["cook"])
    assert failure(api.post("skills/", skill_md=files().skill_md)) == (409, "conflict")

    api.send("PATCH", TEA, {"remove": ["a.bin"], "note": "Less"})
    merged = api.send("PATCH", TEA, {"skill_md": files(body="New").skill_md, "base": 1}).json()
    assert (merged["version"], [each["path"] for each in merged["files"]]) == (3, ["page.html"])
    late = api.send("PATCH", TEA, {"skill_md": files(body="Other").skill_md, "base": 1})
    assert failure(late) == (409, "conflict")
    assert [v["note"] for v in api.get(f"{TEA}versions/").json()["results"]] == ["", "Less", ""]
    assert api.get(f"{TEA}versions/1/").json()["skill_md"] == files().skill_md

    assert api.post(f"{TEA}restore/", version=1).json()["version"] == 4
    whole = files(extras={"a.bin": b"\0\xff", "page.html": b"<b>"})
    assert read_skills(api.get(f"{TEA}export/").content) == [whole]
    page = api.get(f"{TEA}file/?path=page.html&version=2")
    assert (page.content, page["Content-Type"]) == (b"<b>", "application/octet-stream")
    assert page["Content-Disposition"].startswith("attachment")
    assert api.post(f"{TEA}assign/", agents=[]).json()["agents"] == []
    assert api.send("DELETE", TEA).status_code == 204
    assert api.get("skills/").json()["results"] == []


def test_an_import_is_all_or_nothing(api, owner):
    def send(**fields):
        file = SimpleUploadedFile("s.zip", write_zip([files("air-rooms"), files(body="New")]))
        headers = {"Authorization": f"Bearer {owner.key}"}
        return Client().post("/api/v1/skills/import/", {"file": file, **fields}, headers=headers)

    make_skill(owner)
    assert (send().status_code, api.get("skills/").json()["count"]) == (409, 1)
    assert [r["status"] for r in send(replace="true").json()["results"]] == ["created", "updated"]
    assert [r["status"] for r in send().json()["results"]] == ["unchanged"] * 2


def test_a_skill_named_like_a_route_is_reached_by_its_id(api, owner):
    assert api.get(f"skills/{make_skill(owner, 'import').uid}/").json()["name"] == "import"


def test_strangers_and_agents_are_refused(api_with, owner, outsider, failure):
    uid, bot = make_skill(owner).uid, make_agent(owner, "cook")
    for path in ("", "versions/", "versions/1/", "export/", "file/?path=SKILL.md"):
        assert failure(api_with(outsider.key).get(f"skills/{uid}/{path}")) == (404, "not_found")
    assert failure(api_with(bot.key).get("skills/")) == (403, "forbidden")
    confined = api_with(owner.new_key(collection="one"))
    assert failure(confined.send("DELETE", TEA)) == (403, "forbidden")


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"skill_md": "No front matter"}, 400),
        ({"files": [{"path": "../a", "text": ""}]}, 400),
        ({"files": [{"path": "a"}]}, 400),
        ({"remove": ["nothing"]}, 400),
        ({"base": 10**18}, 400),
        ({"base": 9}, 404),
        ({"skill_md": files(body="x" * 100_001).skill_md}, 413),
        ({"skill_md": '---\nname: a\ndescription: "\\0\\ud800 ok"\n---', "note": "\0"}, 200),
    ],
    ids=range(8),
)
def test_bad_input_is_answered_plainly(api, owner, body, status):
    make_skill(owner)
    assert api.send("PATCH", TEA, body).status_code == status
