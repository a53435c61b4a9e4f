from datetime import timedelta

import pytest
from django.utils import timezone

from companion import holdings, injecting
from companion.models import Anchor, Event, Injection, Proposal
from core.errors import Conflict, InvalidArgument
from memory.models import Memory
from skills.models import Skill
from tests.support.companion import SHOP, admin_rows, learn, report

pytestmark = pytest.mark.usefixtures("hashed")
STEPS = ["ruff check .", "pytest", "make deploy"]


@pytest.fixture
def browser(client, owner):
    client.force_login(owner.user)
    return client


def test_a_failure_has_one_lesson_with_its_latest_remedy_and_counts_once_if_sent_again(owner):
    learn(owner, id="first")
    assert learn(owner, id="first") == {"recorded": 0}
    assert not Proposal.objects.exists()
    learn(owner, steps=["uv sync"], files=["conftest.py"])
    lesson = Memory.objects.get()
    assert lesson.text == (
        "`pytest` failed with: No module named 'yaml'. "
        "What worked: running `uv sync`, and editing conftest.py."
    )
    assert (lesson.metadata, lesson.evidence) == ({"times": 2}, "inferred")
    assert Proposal.objects.get().text.startswith("Run `uv sync` before `pytest`")
    with pytest.raises(InvalidArgument, match="A lesson needs"):
        learn(owner, steps=[])


def test_a_dismissed_or_corrected_lesson_is_not_learned_over(owner):
    learn(owner)
    owner.call("memory_dismiss", id=Memory.objects.get().uid)
    learn(owner, steps=["uv sync"])
    assert not owner.call("companion_context", repository=SHOP, failure="s1")["ids"]
    learn(owner, signature="s2", subject="tox")
    owner.call("memory_correct", id=Memory.objects.latest("pk").uid, text="Use the devcontainer.")
    learn(owner, signature="s2", subject="tox")
    assert (
        "devcontainer" in owner.call("companion_context", repository=SHOP, failure="s2")["context"]
    )


def test_a_proposed_rule_holds_only_once_it_is_accepted(owner, browser):
    learn(owner), learn(owner)
    address = f"/app/companion/proposals/{Proposal.objects.get().uid}/"
    assert "Proposed rules" in browser.get("/app/").text
    assert not owner.call("companion_context", repository=SHOP)["rules"]
    choice = {"text": "Install first.", "level": "mandatory", "everywhere": "on"}
    assert browser.post(address, choice).status_code == 302
    assert "Install first." in owner.call("companion_context", repository="repo/x")["rules"]
    assert "settled already" in browser.post(address, choice).text


def test_a_declined_rule_is_not_proposed_again(owner, browser):
    learn(owner), learn(owner)
    browser.post(f"/app/companion/proposals/{Proposal.objects.get().uid}/", {"decline": ""})
    learn(owner)
    assert "Nothing is proposed" in browser.get("/app/companion/proposals/").text


def test_commands_that_three_turns_share_become_a_playbook_that_prompts_bring(owner, browser):
    for steps in (["npm ci", *STEPS], [*STEPS, "git push"], STEPS[::-1]):
        report(owner, "work", steps=steps)
    assert not Proposal.objects.exists()
    report(owner, "work", steps=["git pull", *STEPS])
    proposal = Proposal.objects.get()
    assert (proposal.steps, proposal.times, Memory.objects.count()) == (STEPS, 3, 0)
    address = f"/app/companion/proposals/{proposal.uid}/"
    assert "lowercase" in browser.post(address, {"name": "No Good", "text": "Deploy."}).text
    browser.post(address, {"name": "deploy-shop", "text": "Deploy the shop."})
    assert (Skill.objects.get().kind, Skill.objects.get().steps) == ("playbook", 3)
    told = owner.call("companion_context", repository=SHOP, prompt="Deploy the shop")
    assert "playbook deploy-shop" in told["context"]


def test_a_memory_is_stale_while_its_code_differs_or_until_it_is_verified(owner):
    names = ["fn:a.py#pay", "file:b.py"]
    uid = owner.call("memory_add", text="pay rounds down", collection=SHOP, tags=[*names, "x"])[
        "id"
    ]
    assert owner.call("companion_anchors", repository=SHOP)["anchors"] == names

    def is_stale(*digests, **more):
        report(owner, "checked", digests=dict(zip(names, digests, strict=True)), **more)
        return "stale" in owner.call("memory_get", id=uid)["tags"]

    assert [is_stale(*each) for each in ("11", "21", "22", "12", "11", "21")] == [0, 1, 1, 1, 0, 1]
    assert Event.objects.filter(memories=[uid]).count() == 2
    assert (
        "stale" in owner.call("companion_context", repository=SHOP, prompt="pay rounds")["context"]
    )
    with pytest.raises(Conflict, match=r"file:b\.py"):
        is_stale("2", "", ids=[uid])
    assert [is_stale(*"21", ids=[uid]), is_stale(*"21"), is_stale(*"11")] == [0, 0, 1]
    assert owner.call("memory_get", id=uid)["verified_at"]


def test_the_pages_show_the_feed_as_text_and_without_secrets(owner, browser):
    assert "fernery init" in browser.get("/app/companion/").text
    shown = "<b>ok</b> password=Tr0ub4dor&3"
    report(
        owner,
        "compressed",
        strategy="tests",
        tokens_before=2500,
        tokens_after=300,
        before=shown,
        after="ok",
    )
    learn(owner, subject="<i>pytest</i>")
    feed = browser.get("/app/companion/").text
    assert all(each in feed for each in ("2,200", "88%", "&lt;i&gt;pytest"))
    output = browser.get(f"/app/companion/output/{Event.objects.first().uid}/").text
    assert ("&lt;b&gt;ok" in output, "Tr0ub4dor" in output) == (True, False)
    assert "pyyaml" in browser.get("/app/companion/journal/").text
    assert "pyyaml" not in browser.get("/app/companion/journal/?repository=repo/x").text
    inject = f"/app/companion/inject/{Memory.objects.get().uid}/"
    assert inject in browser.get(f"/app/memories/{Memory.objects.get().uid}/").text
    assert "For the next prompt" in browser.post(inject, follow=True).text
    assert "For the next prompt" not in browser.post(inject, {"withdraw": ""}, follow=True).text


def test_erasing_a_lesson_or_its_collection_takes_what_quotes_it(owner, browser):
    admin_rows(owner)
    injecting.inject(caller=owner.caller, uid=Memory.objects.get().uid)
    assert [len(list(each.rows)) for each in holdings.export(owner.user.pk)] == [3, 1]
    owner.call("memory_delete", id=Memory.objects.get().uid)
    assert not any(model.objects.exists() for model in (Anchor, Injection, Proposal))
    assert "pyyaml" not in browser.get("/app/companion/").text
    Event.objects.filter(kind="lesson").update(at=timezone.now() - timedelta(days=31))
    holdings.drop_old_events()
    assert Event.objects.get().kind == "compressed"
    owner.call("memory_delete", collection=SHOP)
    assert not Event.objects.exists()
