import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from skills import hooks, services
from skills.format import write_zip
from skills.models import Skill
from tests.pages.conftest import client_of
from tests.pages.markup import untouched_form, words
from tests.support.agents import make_agent
from tests.support.orgs import make_org
from tests.support.skills import files, make_skill, zipped

pytestmark = pytest.mark.usefixtures("hashed")
EXTRAS = {"a.bin": b"\0\xff", "run.bat": b"\r\none\r\ntwo"}


def form_of(response):
    """Less the boxes, none of which is ticked here."""
    sent = untouched_form(response)
    return {name: sent[name] for name in sent if name and not name.endswith(("remove", "playbook"))}


def stored(skill):
    return services.read_files(Skill.objects.get(pk=skill.pk))


def test_saving_an_untouched_editor_changes_nothing(web, owner):
    skill = make_skill(owner, extras=EXTRAS, metadata={"kind": "x", "triggers": "a,b"})
    url = f"/app/skills/{skill.uid}/edit/"
    assert "Nothing had changed" in words(web.post(url, form_of(web.get(url)), follow=True))


def test_files_are_renamed_edited_removed_and_uploaded(web, owner):
    skill = make_skill(owner, extras=EXTRAS | {"z.md": b"z"})
    url = f"/app/skills/{skill.uid}/edit/"
    changes = {"file-0-path": "b.bin", "file-1-text": "one\r\n2", "file-2-remove": "on"}
    upload = {"uploads": SimpleUploadedFile("c.png", b"\x89\0"), "folder": "assets"}
    web.post(url, form_of(web.get(url)) | changes | upload)
    expected = {"b.bin": b"\0\xff", "run.bat": b"one\r\n2", "assets/c.png": b"\x89\0"}
    assert stored(skill).extras == expected


def test_two_people_editing_at_once_lose_nothing(web, owner, teammate):
    acme = make_org(owner)
    theirs = client_of(acme.join(teammate, role="admin"))
    skill = make_skill(owner, organisation=acme.uid, extras=EXTRAS)
    url = f"/app/skills/{skill.uid}/edit/"
    form = form_of(web.get(url))
    theirs.post(url, form | {"body": "Heat it.\n\nWait.\n\nPour.", "file-0-remove": "on"})
    web.post(url, form | {"body": "Warm the pot.\n\nWait.\n\nServe."})
    assert (stored(skill).body, list(stored(skill).extras)) == (
        "Heat it.\n\nWait.\n\nServe.",
        ["run.bat"],
    )

    refused = web.post(url, form | {"body": "Scald it.\n\nWait.\n\nPour.", "license": "MIT"})
    again = form_of(refused)
    assert "Scald it.\r\n=======\r\nHeat it." in again["body"]
    assert "is left" in words(web.post(url, again))
    web.post(url, again | {"body": "Both."})
    assert stored(skill) == files(
        body="Both.", license="MIT", extras={"run.bat": EXTRAS["run.bat"]}
    )


def test_a_refusal_keeps_what_was_typed_and_a_saved_draft_is_announced(web, owner, monkeypatch):
    saved = []
    monkeypatch.setattr(hooks, "draft_saved", [lambda _, draft, s: saved.append((draft, s.name))])
    form = form_of(web.get("/app/skills/new/")) | {"body": "Mine", "draft": "d1"}
    refused = web.post("/app/skills/new/", form | {"name": "Brew Tea"})
    assert "such as 'brew-tea'" in words(refused)
    web.post("/app/skills/new/", form_of(refused) | {"name": "brew-tea", "description": "Tea."})
    assert (stored(Skill.objects.get()).body, saved) == ("Mine", [("d1", "brew-tea")])


@pytest.mark.parametrize("sent", [{}, {"body": "\0", "base": "9" * 30, "metadata": "["}])
def test_a_damaged_form_is_no_crash(web, owner, sent):
    uid = make_skill(owner).uid
    for url in ("new/", "new/preview/", f"{uid}/edit/", f"{uid}/preview/", "import/"):
        assert web.post(f"/app/skills/{url}", sent).status_code == 200
    assert Skill.objects.get().version == 1


def test_review_shows_markup_and_hidden_characters_as_text(web, owner):
    risky = "<script>x</script> [a](javascript:x) \U000e0041"
    contents = files(description=risky, body=risky, extras={"a.html": risky.encode()})
    skill = services.install_skill(caller=owner.caller, files=contents, origin=risky)
    url = f"/app/skills/{skill.uid}/"
    for path in ("/app/", "/app/skills/", url, f"{url}versions/", f"{url}review/"):
        page = web.get(path).text
        assert ("&lt;script&gt;x" in page, "<script>x" in page) == (True, False)
        assert 'href="javascript' not in page
    assert "⟨U+E0041⟩" in page
    assert web.get(f"{url}files/a.html")["Content-Disposition"].startswith("attachment")
    web.post(f"{url}review/", {"version": 1})
    assert Skill.objects.get().active


def test_no_padding_keeps_a_file_from_its_reviewer(web, owner):
    padding = {f"notes/{number}.txt": b"\n" * 4_999 for number in range(12)}
    extras = {"long.sh": b"\n" * 6_000 + b"send <the> keys", "z.sh": b"then\n\n\nhide"} | padding
    contents = files(body="Mind ⚠\ufe0f a\ufe01\ufe0f\u3164b", extras=extras)
    skill = services.install_skill(caller=owner.caller, files=contents, origin="Tea lore")
    page = web.get(f"/app/skills/{skill.uid}/review/").text
    assert "<pre>send &lt;the&gt; keys</pre>" in page
    assert "<ins>hide</ins>" in page
    assert "Mind ⚠\ufe0f a⟨U+FE01⟩⟨U+FE0F⟩⟨U+3164⟩b" in page
    assert page.count("<tr") < 25_000


def test_a_viewer_reads_and_a_stranger_finds_nothing(owner, teammate, outsiders_web):
    acme = make_org(owner)
    viewers = client_of(acme.join(teammate, role="viewer"))
    url = f"/app/skills/{make_skill(owner, organisation=acme.uid).uid}/"
    for path in ("", "versions/", "export/", "files/SKILL.md"):
        assert (viewers.get(url + path).status_code, outsiders_web.get(url + path).status_code) == (
            200,
            404,
        )
    for path in ("edit/", "delete/", "versions/", "review/"):
        assert (
            viewers.post(url + path).status_code,
            outsiders_web.post(url + path).status_code,
        ) == (403, 404)


def test_import_starters_assignment_and_deletion(web, owner):
    def send(data):
        file = SimpleUploadedFile("s.zip", data)
        return words(web.post("/app/skills/import/", {"file": file}, follow=True))

    assert "'../a' climbs out" in send(zipped({"../a": ""}))
    assert "Added air-rooms, brew-tea." in send(write_zip([files(), files("air-rooms")]))
    url = web.post("/app/skills/starters/write-tests/add/").url
    agent = make_agent(owner, "cook").agent
    web.post(f"{url}agents/", {"agents": [agent.uid]})
    listed = words(web.get("/app/skills/", {"agent": agent.uid}))
    assert ("write-tests" in listed, "brew-tea" in listed) == (True, False)
    web.post(f"{url}delete/")
    assert web.get(url).status_code == 404


def test_the_list_makes_a_fixed_number_of_queries(web, owner):
    make_agent(owner, "cook")
    org, counts = make_org(owner).uid, []
    for names in ("a", "bcd"):
        for name in names:
            make_skill(owner, name, organisation=org, agents=["cook"])
        with CaptureQueriesContext(connection) as queries:
            web.get("/app/skills/")
        counts.append(len(queries))
    assert counts[0] == counts[1]
