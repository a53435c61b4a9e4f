import pytest

from memory.models import Decision, Rejection
from tests.memory.decisions.cases import FACT, NEW_FACT, SITUATION, decide, restate
from tests.pages.markup import words

pytestmark = pytest.mark.usefixtures("hashed")
LIST = "/app/decisions/"


@pytest.fixture
def flagged(owner):
    uid = decide(owner, premises=[restate(owner, FACT)["id"]])
    restate(owner, NEW_FACT)
    return f"{LIST}{uid}/"


def test_the_empty_list_says_what_to_do(web):
    assert "decision_record" in words(web.get(LIST))


def test_flagged_decisions_come_first_with_what_changed(web, owner, flagged):
    for number in range(25):
        decide(owner, f"Fencing plot {number}", "Use wire")
    shown = words(web.get(LIST))
    assert "26 decisions, 1 to review Use SQLite" in shown
    assert f"Was {FACT} Now {NEW_FACT} Review" in shown
    assert words(web.get(LIST, {"page": 2})).count("Use wire") == 1


def test_a_situation_can_be_tried(web, flagged):
    assert "Review" in words(web.get(LIST, {"situation": SITUATION}))
    assert "Applicable" in words(web.get(LIST, {"situation": SITUATION, "as_known_then": "on"}))
    fragment = web.get(LIST, {"situation": "Lunch with Ravi"}, headers={"HX-Request": "true"})
    assert words(fragment).startswith("No precedent bears on this")
    assert "at most 10000" in words(web.get(LIST, {"situation": "x" * 10_001}))


def test_outcomes_are_recorded_from_the_page(web, flagged):
    assert "67%" in words(web.post(flagged, {"held": "true"}, follow=True))
    shown = words(web.post(flagged, {"actual_choice": "Use Postgres"}, follow=True))
    assert "Did not hold; chose Use Postgres" in shown
    assert "Set aside for" in shown
    assert "Say how it went" in words(web.post(flagged, {"actual_choice": ""}))


def test_it_can_be_dismissed_restored_and_deleted(web, flagged):
    assert "Obsolete Dismissed" in words(web.post(f"{flagged}dismiss/", follow=True))
    assert "Review" in words(web.post(f"{flagged}dismiss/", {"restore": ""}, follow=True))
    assert "Use SQLite" in words(web.get(f"{flagged}delete/"))
    assert "No decisions yet" in words(web.post(f"{flagged}delete/", follow=True))


def test_rejected_text_is_shown_and_all_text_stays_text(web, owner):
    markup = "<script>alert(1)</script>"
    uid = decide(owner, markup, markup, reasoning=markup)
    Decision.objects.update(rewrite="rejected")
    collection = Decision.objects.get().collection
    Rejection.objects.create(collection=collection, subject=uid, text=markup, invented=["Oracle"])
    assert "does not contain: Oracle" in words(web.get(f"{LIST}{uid}/"))
    for address in (LIST, f"{LIST}{uid}/", f"{LIST}{uid}/delete/"):
        response = web.get(address)
        assert markup in words(response)
        assert markup not in response.text


def test_an_outsider_finds_nothing(outsiders_web, flagged):
    assert "SQLite" not in words(outsiders_web.get(LIST))
    for action in ("", "dismiss/", "delete/"):
        assert outsiders_web.post(flagged + action, {"held": "true"}).status_code == 404
    assert Decision.objects.get().dismissed_at is None
