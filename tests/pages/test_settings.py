from datetime import timedelta

import pytest
from django.utils import dateformat, timezone

from memory import retention
from memory.models import Collection, Rejection
from tests.pages.markup import untouched_form, words

SETTINGS = "/app/settings/"
MARKUP = "<img src=x>"


def test_a_correction_is_listed_with_the_day_it_goes(web, outsiders_web, owner):
    uid = owner.call("memory_add", text=f"The sign says {MARKUP}")["id"]
    owner.call("memory_correct", id=uid, text="The sign is blank.")
    reply = web.get(SETTINGS)
    day = dateformat.format(timezone.now() + timedelta(days=14), "j M Y")
    assert f"The sign says {MARKUP} Corrected {day}" in words(reply)
    assert MARKUP not in reply.text
    assert "Nothing is due" in words(outsiders_web.get(SETTINGS))


def test_the_policy_is_saved_for_one_space(web, owner, outsider):
    assert untouched_form(web.get(SETTINGS))["corrected_days"] == "14"
    assert web.post(SETTINGS, {"corrected_days": "", "history_days": "90"}).url == SETTINGS
    assert retention.get_policy(owner.caller) == retention.Policy(None, 90)
    assert retention.get_policy(outsider.caller) == retention.Policy(14, None)


@pytest.mark.parametrize("days", ["-1", "soon", "1.5", "9" * 20])
def test_a_bad_number_is_refused_and_stays_in_the_form(web, owner, days):
    reply = web.post(SETTINGS, {"corrected_days": days})
    assert untouched_form(reply)["corrected_days"] == days
    assert "error" in reply.text.partition("<main")[2].partition("</main>")[0]
    assert retention.get_policy(owner.caller).corrected_days == 14


def test_a_policy_that_erases_at_once_names_what_and_asks_first(web, owner):
    owner.call("memory_add", text="The ferry is blue.", at="2020-01-01", valid_until="2021-01-01")
    asked = web.post(SETTINGS, {"corrected_days": "14", "history_days": "0"})
    assert "The ferry is blue. No longer true At the next purge" in words(asked)
    assert retention.get_policy(owner.caller).history_days is None
    web.post(SETTINGS, untouched_form(asked))
    assert retention.get_policy(owner.caller) == retention.Policy(14, 0)


def test_a_configured_model_shows_its_use_and_rejections(web, outsiders_web, owner, monkeypatch):
    owner.call("memory_add", text="The ferry is blue.")
    Rejection.objects.create(
        collection=Collection.objects.get(), purpose="rewrite", text=MARKUP, invented=["Zed"]
    )
    assert "Language model" not in words(web.get(SETTINGS))
    monkeypatch.setattr("core.llm.is_configured", lambda: True)
    reply = web.get(SETTINGS)
    assert "0 tokens used today" in words(reply)
    assert f"{MARKUP} RewriteNot in its inputs: Zed" in words(reply)
    assert MARKUP not in reply.text
    assert "Zed" not in words(outsiders_web.get(SETTINGS))
