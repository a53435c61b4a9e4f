import html
import re
from urllib.parse import urlencode

import pytest

from core import limits
from memory.models import Memory, Revision
from tests.pages.markup import listed, untouched_form, words

HTMX = {"HX-Request": "true"}
FERRY = "The ferry leaves at 07:10 from the north quay."


def add(web, text, **given):
    return web.post("/app/", {"text": text, "type": "semantic"} | given, follow=True)


def remember(person, text=FERRY, **fields):
    return person.call("memory_add", text=text, **fields)["id"]


class TestDashboard:
    def test_an_empty_account_is_told_what_to_do_first(self, web, owner):
        assert "Get started" in words(web.get("/app/"))
        remember(owner)
        assert "Get started" not in words(web.get("/app/"))

    def test_adding_stores_what_was_typed_and_counts_it(self, web, owner):
        reply = add(web, "Water\r\nat dusk", type="procedural", collection="yard", tags="a, b c,")
        (memory,) = owner.call("memory_list")["items"]
        assert (memory["text"], memory["type"]) == ("Water\nat dusk", "procedural")
        assert (memory["collection"], memory["tags"]) == ("yard", ["a", "b c"])
        assert "Memories1 Facts0 Events0 Rules1" in words(reply)
        assert listed(reply) == [memory["id"]]

    def test_a_duplicate_is_called_one(self, web):
        assert "Remembered" in words(add(web, FERRY))
        assert "already had this" in words(add(web, FERRY))
        assert Memory.objects.count() == 1

    def test_a_redaction_is_reported(self, web):
        reply = add(web, "Connect with postgres://app:plum-tree-41@db.example.com/shop")
        assert "Secrets were redacted" in words(reply)
        assert "plum-tree-41" not in reply.text

    def test_a_refused_text_stays_in_the_form(self, web):
        text = "x" * (limits.TEXT_CHARS + 1)
        reply = add(web, text)
        assert f"at most {limits.TEXT_CHARS}" in words(reply)
        assert untouched_form(reply)["text"] == text
        assert not Memory.objects.exists()

    def test_its_queries_do_not_grow_with_the_memories(
        self, web, owner, django_assert_max_num_queries
    ):
        items = [{"text": f"Plot {n} is sown", "collection": f"bed {n}"} for n in range(20)]
        owner.call("memory_add_many", items=items)
        with django_assert_max_num_queries(22):
            web.get("/app/")


class TestSearch:
    def test_a_hit_is_highlighted_and_explained(self, web, owner):
        ferry = remember(owner)
        remember(owner, "The kiln fires at 1220 degrees.")
        reply = web.get("/app/search/", {"q": "When does the ferry leave?"})
        assert listed(reply)[0] == ferry
        assert "<mark>ferry</mark>" in reply.text
        assert re.search(r"Why it ranked .*[+-]\d\.\d\d Score", words(reply))

    def test_htmx_gets_only_the_results(self, web, owner):
        ferry = remember(owner)
        reply = web.get("/app/search/", {"q": "ferry"}, headers=HTMX)
        assert listed(reply) == [ferry]
        assert "<html" not in reply.text

    def test_a_refusal_says_why_and_can_be_overruled(self, web, owner):
        ferry = remember(owner)
        question = "Explain quantum chromodynamics"
        refused = web.get("/app/search/", {"q": question})
        why = owner.call("memory_recall", query=question)["refusal"].split(". ")[0]
        assert why in words(refused)
        assert "min_relevance" not in words(refused)
        anyway = re.search(r'href="([^"]+)">Show the nearest anyway', refused.text)[1]
        assert listed(web.get("/app/search/" + html.unescape(anyway))) == [ferry]

    def test_more_results_are_a_link_away(self, web, owner):
        owner.call("memory_add_many", items=[{"text": f"Ferry {n} is blue"} for n in range(12)])
        first = web.get("/app/search/", {"q": "ferry"})
        more = re.search(r'href="([^"]+)"[^>]*>Show more', first.text)[1]
        assert len(listed(first)) == 10
        assert len(listed(web.get("/app/search/" + html.unescape(more)))) == 12


@pytest.mark.parametrize("address", ["/app/search/", "/app/memories/"])
class TestFilters:
    def test_each_one_narrows(self, web, owner, address):
        remember(owner, at="2025-03-20")
        remember(owner, "The ferry is late.", at="2025-03-01")
        wanted = remember(
            owner,
            "The ferry was painted.",
            type="episodic",
            collection="harbour",
            author="Mira",
            tags=["boats, small", "paint"],
            at="2025-03-14T18:00:00Z",
        )
        for given in [
            {"type": "episodic"},
            {"collection": "harbour"},
            {"author": "Mira"},
            {"tags": '"boats, small", paint'},
            {"since": "2025-03-14", "until": "2025-03-14"},
        ]:
            assert listed(web.get(address, {"q": "ferry"} | given)) == [wanted], given

    @pytest.mark.parametrize(
        "given",
        [
            {"since": "soon"},
            {"until": "0001-01-01"},
            {"type": "dream"},
            {"author": "a" * 300},
            {"tags": "\x00"},
            {"k": "1000", "cursor": "lost"},
        ],
    )
    def test_a_bad_one_is_explained_and_widens_nothing(self, web, owner, address, given):
        remember(owner)
        reply = web.get(address, {"q": "ferry"} | given, headers=HTMX)
        assert (reply.status_code, listed(reply)) == (200, [])
        assert 'role="alert"' in reply.text


class TestBrowsing:
    def test_pages_cover_every_memory_once_newest_first(self, web, owner):
        items = [
            {"text": f"Tide {n}", "at": f"2025-01-{n:02}", "tags": ["t"]} for n in range(1, 31)
        ]
        ids = [each["id"] for each in owner.call("memory_add_many", items=items)["results"]]
        remember(owner, at="2024-01-01")
        first = web.get("/app/memories/", {"tags": "t"})
        older = re.search(r'rel="next" href="([^"]+)"', first.text)[1]
        last = web.get("/app/memories/" + html.unescape(older))
        assert listed(first) + listed(last) == ids[::-1]
        assert 'rel="next"' not in last.text

    def test_history_and_pins_are_a_filter_away(self, web, owner):
        old = remember(owner, "Mira lives in Porto.", key="city")
        new = remember(owner, "Mira lives in Ghent.", key="city")
        pinned = remember(owner, pinned=True)
        for status, ids in {
            "": {new, pinned},
            "pinned": {pinned},
            "superseded": {old},
            "all": {old, new, pinned},
        }.items():
            assert set(listed(web.get("/app/memories/", {"status": status}))) == ids


class TestOneMemory:
    AWKWARD = {
        "text": "\n  Two\r\nkinds\rof\nline break, and space around.  \n",
        "title": "A title\nof two lines",
        "kind": "lesson",
        "author": "Mira",
        "thread": "standup",
        "source": "notes.pdf",
        "page": 0,
        "url": "file:///notes.pdf",
        "tags": ["a, b", 'say "c"'],
        "metadata": {"room": "屋根裏", "floor": 3.0, "open": True},
        "external_id": "n-17",
        "key": "lesson/breaks",
        "importance": 0.1 + 0.2,
        "at": "2025-03-14T09:30:00.123456+01:00",
        "verified_at": "2025-04-01T00:00:00.000001Z",
        "valid_until": "2999-01-01T00:00:00.5Z",
    }

    def test_its_page_shows_its_fields(self, web, owner):
        shown = words(web.get(f"/app/memories/{remember(owner, **self.AWKWARD)}/"))
        for value in ["lesson", "Mira", "standup", "Page0", "a, b", "屋根裏", "n-17", "0.3"]:
            assert value in shown
        assert "Said14 Mar 2025, 08:30:00 UTC" in shown

    def test_saving_unchanged_changes_nothing(self, web, owner):
        uid = remember(owner, **self.AWKWARD)
        before = owner.call("memory_get", id=uid)
        address = f"/app/memories/{uid}/edit/"
        reply = web.post(address, untouched_form(web.get(address)), follow=True)
        assert "Nothing was changed" in words(reply)
        assert owner.call("memory_get", id=uid) == before
        assert not Revision.objects.exists()

    def test_the_longest_text_fits_the_form(self, web, owner):
        address = f"/app/memories/{remember(owner)}/edit/"
        text = "🌿" * limits.TEXT_CHARS
        form = untouched_form(web.get(address)) | {"text": text, "initial-text": text}
        reply = web.post(address, urlencode(form), "application/x-www-form-urlencoded")
        assert reply.status_code == 302

    def test_an_edit_changes_only_what_was_touched_even_if_an_agent_wrote_meanwhile(
        self, web, owner
    ):
        uid = remember(owner, **self.AWKWARD)
        address = f"/app/memories/{uid}/edit/"
        form = untouched_form(web.get(address))
        owner.call("memory_update", id=uid, author="Tomas")
        before = owner.call("memory_get", id=uid)
        web.post(address, form | {"kind": "", "valid_until": "", "tags": form["tags"] + ", d"})
        changes = {"kind": None, "valid_until": None, "tags": ["a, b", 'say "c"', "d"]}
        assert owner.call("memory_get", id=uid) == before | changes

    @pytest.mark.parametrize(
        ("typed", "problem"),
        [
            ({"metadata": "{room"}, "not JSON"),
            ({"metadata": "[1]"}, "must be an object"),
            ({"importance": "7"}, "less than or equal to 1"),
            ({"valid_until": "1990-01-01T00:00"}, "valid_until"),
        ],
    )
    def test_a_refused_edit_keeps_what_was_typed(self, web, owner, typed, problem):
        uid = remember(owner)
        address = f"/app/memories/{uid}/edit/"
        form = untouched_form(web.get(address))
        refused = web.post(address, form | typed | {"text": "The ferry is late."})
        assert problem in words(refused)
        assert owner.call("memory_get", id=uid)["text"] == FERRY
        web.post(address, untouched_form(refused) | {name: form[name] for name in typed})
        assert owner.call("memory_get", id=uid)["text"] == "The ferry is late."

    def test_pinning_and_feedback_take_a_post(self, web, owner):
        home = f"/app/memories/{remember(owner)}/"
        assert web.get(home + "pin/").status_code == web.get(home + "feedback/").status_code == 405
        assert "Unpin" in words(web.post(home + "pin/", {"pinned": "true"}, follow=True))
        assert "Unpin" not in words(web.post(home + "pin/", {"pinned": "false"}, follow=True))
        voted = web.post(home + "feedback/", {"helpful": "false"}, follow=True)
        assert "0 helpful, 1 not" in words(voted)
        assert web.post(home + "feedback/", {"helpful": "perhaps"}).status_code == 400

    def test_deleting_names_the_memory_then_erases_every_version(self, web, owner):
        remember(owner, "Mira lives in Porto.", key="city")
        address = f"/app/memories/{remember(owner, 'Mira lives in Ghent.', key='city')}/delete/"
        assert "Mira lives in Ghent." in words(web.get(address))
        assert Memory.objects.count() == 2
        assert "all 2 versions" in words(web.post(address, follow=True))
        assert not Memory.objects.exists()
