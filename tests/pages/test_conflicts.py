import pytest

from memory.pages import conflicts
from tests.pages.markup import words

HTMX = {"HX-Request": "true"}
MARKUP = "<img src=x>"
LISBON, PORTO = "Mira lives in Lisbon.", "Mira moved to Porto."


def disagree(person, **fields):
    """Two authors' facts are never settled by rule."""
    person.call("memory_add", text=LISBON, author="Ines", **fields)
    person.call("memory_add", text=PORTO, author=MARKUP, **fields)
    return person.call("memory_conflicts", **fields)["conflicts"][0]


def settle(web, conflict, keep, headers=None, **more):
    address = f"/app/conflicts/{conflict['id']}/settle/"
    return web.post(address, {"keep": keep} | more, headers=headers)


def current(person):
    return {memory["text"] for memory in person.call("memory_list")["items"]}


def test_an_open_conflict_shows_wherever_its_facts_do(web, owner):
    assert "Nothing to settle" in words(web.get("/app/conflicts/"))
    conflict = disagree(owner)
    assert "Conflicts1" in words(web.get("/app/"))
    assert f"But also: {LISBON}" in words(web.get("/app/search/?q=Mira"))
    for address in ("/app/conflicts/", f"/app/memories/{conflict['earlier']['id']}/"):
        reply = web.get(address)
        assert "Mira <mark>moved to Porto</mark>." in reply.text
        assert MARKUP in words(reply)
        assert MARKUP not in reply.text


@pytest.mark.parametrize("at_once", [1, 50])
def test_the_list_marks_every_memory_in_conflict(web, owner, monkeypatch, at_once):
    monkeypatch.setattr(conflicts, "CONFLICTS_AT_ONCE", at_once)
    disagree(owner, collection="a")
    disagree(owner, collection="b")
    owner.call("memory_add", text="The kiln is hot.")
    assert words(web.get("/app/memories/")).count("In conflict") == 4


@pytest.mark.parametrize(
    ("keep", "left"), [("earlier", {LISBON}), ("later", {PORTO}), ("both", {LISBON, PORTO})]
)
def test_settling_keeps_what_was_chosen(web, owner, keep, left):
    reply = settle(web, disagree(owner), keep, HTMX)
    assert current(owner) == left
    assert f"Kept {keep}. 0 still open" in words(reply)
    assert LISBON in words(web.get("/app/conflicts/settled/"))
    assert LISBON not in words(web.get("/app/conflicts/automatic/"))


def test_a_choice_overtaken_by_a_correction_is_refused_in_its_row(web, owner):
    conflict = disagree(owner)
    owner.call("memory_correct", id=conflict["later"]["id"], text="Mira plays the oboe.")
    reply = settle(web, conflict, "later", HTMX)
    assert reply["HX-Retarget"] == f"#refusal-{conflict['id']}"
    assert 'role="alert"' in reply.text
    assert LISBON in current(owner)


def test_only_its_owner_sees_or_settles_it(client, outsiders_web, owner):
    conflict = disagree(owner)
    assert LISBON not in words(outsiders_web.get("/app/conflicts/"))
    assert LISBON not in words(outsiders_web.get("/app/", {"added": conflict["later"]["id"]}))
    assert settle(outsiders_web, conflict, "later").status_code == 404
    assert settle(client, conflict, "later").url.startswith("/accounts/login/")
    assert current(owner) == {LISBON, PORTO}


def test_a_bad_choice_is_refused_and_no_other_site_is_returned_to(web, owner):
    conflict = disagree(owner)
    assert settle(web, conflict, "neither").status_code == 400
    for back in ("//example.com", "https://example.com", "/\\example.com", "dashboard"):
        assert settle(web, conflict, "both", back=back).url == "/app/conflicts/"


def test_an_automatic_one_is_found_among_those_settled_by_choice(web, owner, monkeypatch):
    monkeypatch.setattr(conflicts, "CONFLICTS_A_PAGE", 1)
    settle(web, disagree(owner, collection="before"), "both")
    for text in (LISBON, PORTO):
        owner.call("memory_add", text=text)
    settle(web, disagree(owner, collection="after"), "both")
    reply = web.get("/app/conflicts/automatic/")
    assert words(reply).count(LISBON) == 1
    assert "A rule kept the later" in words(reply)
    assert "data-undo" in reply.text


def test_the_dashboard_names_what_an_add_superseded_or_conflicts_with(web, owner):
    def add(collection):
        posted = {"text": PORTO, "type": "semantic", "collection": collection}
        return words(web.post("/app/", posted, follow=True))

    owner.call("memory_add", text=LISBON, collection="mine")
    owner.call("memory_add", text=LISBON, collection="hers", author="Ines")
    superseding, conflicting = add("mine"), add("hers")
    assert all(each in superseding for each in ("supersedes 1 fact", f"Earlier {LISBON}", "Undo"))
    assert all(
        each in conflicting for each in ("conflict with 1", f"Earlier {LISBON}", "Keep both")
    )
