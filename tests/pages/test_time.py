"""Timelines, corrections, dismissal, and looking at the past."""

import pytest

from tests.pages.markup import listed, untouched_form, words

LISBON, PORTO = "Mira lives in Lisbon.", "Mira moved to Porto."


@pytest.fixture
def moved(owner):
    """The ids of a fact, and of the one that superseded it by rule."""
    told = [(LISBON, "2021-03-01"), (PORTO, "2024-06-01T12:00")]
    return [owner.call("memory_add", text=text, at=at)["id"] for text, at in told]


def status(person, uid):
    return person.call("memory_get", id=uid)["status"]


class TestTimeline:
    def test_a_memory_shows_its_versions_on_both_axes(self, web, owner, moved):
        reply = web.get(f"/app/memories/{moved[1]}/")
        why = owner.call("memory_history", id=moved[0])["versions"][0]["why"]
        assert "True from 1 Mar 2021 until 1 Jun 2024 Known from just now" in words(reply)
        assert f"Superseded by no. 2, by rule: {why}" in words(reply)
        assert reply.text.count('class="lane"') == 4

    def test_undoing_returns_to_the_same_page(self, web, owner, moved):
        (conflict,) = owner.call("memory_conflicts", status="settled")["conflicts"]
        undo, here = f"/app/conflicts/{conflict['id']}/settle/", "/app/timeline/?entity=Mira"
        assert undo in web.get(here).text
        assert web.post(undo, {"keep": "both", "back": here}).url == here
        assert [status(owner, uid) for uid in moved] == ["current", "current"]
        assert undo not in web.get(here).text

    def test_what_the_caller_superseded_has_no_undo(self, web, owner):
        for text in ("The gate code is 1412.", "The gate code is 9001."):
            uid = owner.call("memory_add", text=text, key="gate")["id"]
        shown = words(web.get(f"/app/memories/{uid}/"))
        assert "Superseded by no. 2: same key" in shown
        assert "Undo" not in shown

    def test_an_entity_leads_to_its_owners_timeline(self, web, outsiders_web, moved):
        address = "/app/timeline/?entity=Mira"
        assert f'href="{address}"' in web.get(f"/app/memories/{moved[0]}/").text
        assert all(text in words(web.get(address)) for text in (LISBON, PORTO))
        assert "No memory names this" in words(outsiders_web.get(address))

    def test_the_commonest_names_are_offered_to_their_owner(self, web, outsiders_web, owner, moved):
        owner.call("memory_add", text="A parcel came.", entities=["Ash & Co"])
        page = web.get("/app/timeline/").text
        assert page.index('href="?entity=Mira"') < page.index('href="?entity=Ash%20%26%20Co"')
        assert "Mira" not in outsiders_web.get("/app/timeline/").text

    def test_a_name_that_is_too_long_is_refused(self, web):
        assert "at most" in words(web.get("/app/timeline/", {"entity": "x" * 3000}))


class TestOneMemory:
    def test_a_correction_is_a_new_memory_of_the_same_period(self, web, owner):
        old = owner.call("memory_add", text=LISBON, at="2021-03-01")["id"]
        reply = web.post(
            f"/app/memories/{old}/correct/", {"text": "Mira lives in Faro."}, follow=True
        )
        (new,) = owner.call("memory_list")["items"]
        assert reply.redirect_chain == [(f"/app/memories/{new['id']}/", 302)]
        assert (new["text"], new["valid_from"][:10]) == ("Mira lives in Faro.", "2021-03-01")
        assert "Never true: corrected by no. 2" in words(reply)

    def test_a_refused_correction_stays_in_the_form(self, web, moved):
        reply = web.post(f"/app/memories/{moved[0]}/correct/", {"text": "Mira lives in Faro."})
        assert 'class="notice error"' in reply.text
        assert untouched_form(reply)["text"] == "Mira lives in Faro."

    def test_an_untouched_correction_changes_nothing(self, web, owner, moved):
        web.post(f"/app/memories/{moved[1]}/correct/", {"text": PORTO})
        assert status(owner, moved[1]) == "current"

    def test_it_is_dismissed_and_restored(self, web, owner):
        uid = owner.call("memory_add", text=LISBON)["id"]
        address = f"/app/memories/{uid}/dismiss/"
        assert "Restore" in words(web.post(address, {"restore": "false"}, follow=True))
        assert listed(web.get("/app/memories/")) == []
        assert listed(web.get("/app/memories/?status=dismissed")) == [uid]
        web.post(address, {"restore": "true"})
        assert listed(web.get("/app/memories/")) == [uid]

    def test_it_shows_what_it_speaks_of_and_that_it_was_inferred(self, web, owner):
        told = {"text": "The kiln broke yesterday.", "at": "2024-05-10T09:00"}
        uid = owner.call("memory_add", **told, evidence="inferred")["id"]
        assert "Speaks of9 May 2024 Kind" in words(web.get(f"/app/memories/{uid}/"))
        for address in (f"/app/memories/{uid}/", "/app/memories/", "/app/search/?q=kiln"):
            assert "~inferred" in words(web.get(address))


@pytest.mark.parametrize("address", ["/app/search/?q=Where+does+Mira+live", "/app/memories/?"])
class TestThePast:
    def test_as_of_takes_the_end_of_the_day(self, web, moved, address):
        before = web.get(address + "&as_of=2024-05-31")
        assert listed(before) == moved[:1]
        assert "What was true on 31 May 2024" in words(before)
        assert "until 1 Jun 2024" in words(before)
        assert listed(web.get(address + "&as_of=2024-06-01")) == moved[1:]

    def test_known_at_leaves_out_what_was_recorded_later(self, web, moved, address):
        assert listed(web.get(address + "&as_of=2024-05-31&known_at=2024-07-01")) == []

    def test_a_bad_date_is_named(self, web, address):
        assert "As of: Enter a valid date" in words(web.get(address + "&as_of=soon"))
