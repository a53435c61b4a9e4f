import json

import pytest

from core import registry
from core.caller import Caller
from core.errors import Conflict, Forbidden, InvalidArgument, NotFound
from gateway.callers import key_caller
from memory.models import Memory
from orgs import shares
from orgs.models import Activity, Share
from orgs.services import sharing
from tests.support.agents import make_agent
from tests.support.memory import tables_holding
from tests.support.orgs import make_org

pytestmark = pytest.mark.usefixtures("hashed")

OLD, NEW = "The Oslo office opens at eight.", "The Oslo office opens at quarter past nine."


@pytest.fixture
def acme(owner):
    return make_org(owner, "Acme", {"Sales": None, "Nordics": "Sales", "Legal": None})


@pytest.fixture
def ada(acme, teammate):
    return acme.join(teammate, "Nordics")


@pytest.fixture
def bob(acme):
    return acme.join("bob@example.com", "Sales")


def give(person, text=OLD, to="Nordics", *, answerable=None, **fields):
    """The ids of the original and of the copy."""
    uid = person.call("memory_add", text=text, **fields)["id"]
    return uid, person.call("memory_share", id=uid, to=to, answerable=answerable)["id"]


def log_of(person, **arguments):
    return [each["text"] for each in person.call("memory_org_activity", **arguments)["items"]]


def shared_texts(person):
    spaces = [space.uid for space in person.caller.shared]
    return sorted(each["text"] for each in person.call("memory_list", spaces=spaces)["items"])


def test_sharing_needs_a_readable_memory_a_readable_space_and_a_role(acme, ada, bob):
    uid, _ = give(ada)
    assert ada.call("memory_share", id=uid, to="nordics")["status"] == "duplicate"
    assert Share.objects.count() == 1

    for person, to in [(ada, "Sales"), (ada, acme["Legal"].uid), (bob, "Sales")]:
        with pytest.raises(NotFound):
            person.call("memory_share", id=uid, to=to)
    with pytest.raises(InvalidArgument, match="to is required"):
        ada.call("memory_share", id=uid)
    ada.call("memory_correct", id=uid, text=NEW)
    with pytest.raises(Conflict, match="no longer current"):
        ada.call("memory_share", id=uid, to="company")
    with pytest.raises(Forbidden, match="viewer"):
        acme.join(ada, "Nordics", "viewer").share("Hello.", "Nordics")


def test_an_agent_shares_where_it_was_assigned_and_within_its_owners_role(acme, ada, teammate):
    bot = make_agent(teammate, "scout")
    acme.assign(bot, "Legal")
    uid, copy = give(bot, to="Legal")

    assert bot.call("memory_get", id=copy)["origin"] == "scout (agent of teammate@example.com)"
    with pytest.raises(NotFound):
        bot.call("memory_share", id=uid, to="Nordics")
    bot.call("memory_correct", id=uid, text=NEW)
    sharing.share_new_version(caller=ada.caller, uid=shares.outdated(ada.caller).get().uid)
    assert shared_texts(bot) == [NEW]
    acme.join(teammate, "Nordics", "viewer")
    with pytest.raises(Forbidden):
        give(bot, "Another.", to="Legal")


@pytest.mark.parametrize("state", ["corrected", "superseded", "edited"])
def test_a_space_learns_of_a_change_but_not_the_new_text_until_it_is_shared(ada, bob, state):
    uid, copy = give(ada, key="oslo", answerable=True)
    passed_on = bob.call("memory_share", id=copy, to="company")["id"]
    newest = {
        "corrected": lambda: ada.call("memory_correct", id=uid, text=NEW),
        "superseded": lambda: ada.call("memory_add", text=NEW, key="oslo"),
        "edited": lambda: ada.call("memory_update", id=uid, text=NEW),
    }[state]()["id"]

    for each in (copy, passed_on):
        assert bob.call("memory_get", id=each)["outdated"] == state
    replies = [
        registry.call(bob.caller, "memory_recall", {"query": "Oslo office"}),
        registry.call(bob.caller, "memory_context", {"query": "Oslo office"}),
        registry.call(bob.caller, "memory_org_activity", {}),
    ]
    assert all(state in each.text for each in replies)
    assert "nine" not in json.dumps([(each.text, each.data) for each in replies])
    assert "Oslo" not in str(list(Activity.objects.values()))
    waiting = shares.outdated(bob.caller).get()
    assert shares.readable_version(waiting, bob.caller) is None
    assert shares.outdated(ada.caller).count() == 1

    renewed = ada.call("memory_share", id=newest, to="Nordics")
    assert (renewed["superseded"], renewed["answerable"]) == ([copy], True)
    assert bob.call("memory_get", id=renewed["id"])["outdated"] is None
    sharing.share_new_version(caller=bob.caller, uid=waiting.uid)
    assert shared_texts(bob) == [NEW, NEW]
    assert not shares.outdated(ada.caller)
    assert not shares.outdated(bob.caller)


def test_passing_on_an_outdated_copy_passes_on_the_mark(ada, bob):
    uid, copy = give(ada)
    ada.call("memory_correct", id=uid, text=NEW)
    passed_on = bob.call("memory_share", id=copy, to="company")["id"]

    assert bob.call("memory_get", id=passed_on)["outdated"] == "corrected"


def test_an_edit_that_is_undone_clears_the_mark(ada):
    uid, copy = give(ada)
    ada.call("memory_update", id=uid, text=NEW)
    ada.call("memory_update", id=uid, text=OLD)

    assert ada.call("memory_get", id=copy)["outdated"] is None
    assert log_of(ada, action="outdated")[0].endswith("holds again.")


def test_the_departments_people_mark_what_is_answerable(acme, ada, bob, outsider):
    uid, copy = give(ada)

    assert bob.call("memory_share", id=copy, answerable=True)["status"] == "marked"
    assert Share.objects.get().answerable
    assert ada.call("memory_share", id=uid, to="Nordics")["answerable"]
    assert not ada.call("memory_share", id=uid, to="Nordics", answerable=False)["answerable"]
    for seat, role, refusal in [("Legal", "admin", NotFound), ("Sales", "viewer", Forbidden)]:
        with pytest.raises(refusal):
            acme.join(outsider, seat, role).call("memory_share", id=copy, answerable=True)


def test_only_the_sharer_or_an_admin_who_reads_the_space_withdraws(acme, ada, bob):
    uid, copy = give(ada)
    with pytest.raises(Forbidden):
        bob.call("memory_share", id=copy, withdraw=True)
    with pytest.raises(NotFound):
        acme.owner.call("memory_share", id=copy, withdraw=True)

    newest = ada.call("memory_correct", id=uid, text=NEW)["id"]
    ada.call("memory_share", id=newest, to="Nordics")
    assert ada.call("memory_share", id=newest, withdraw=True)["to"] == ["Nordics"]
    assert not Memory.objects.filter(space=acme["Nordics"].space).exists()
    assert ada.call("memory_get", id=newest)["text"] == NEW

    uid, _ = give(ada, "The gate is red.")
    unshared = ada.call("memory_correct", id=uid, text="The gate is green.")["id"]
    assert ada.call("memory_share", id=unshared, withdraw=True)["to"] == ["Nordics"]

    _, copy = give(ada, "The van is blue.")
    acme.join(bob, "Sales", "admin").call("memory_share", id=copy, withdraw=True)
    assert (shared_texts(ada), Share.objects.count()) == ([], 0)


def test_an_admins_key_needs_delete_to_withdraw_anothers_share(acme, owner, ada):
    _, copy = give(ada, to="company")
    with pytest.raises(Forbidden, match="delete"):
        registry.call(
            key_caller(owner.new_key("org")), "memory_share", {"id": copy, "withdraw": True}
        )


def test_the_same_words_from_two_people_stay_until_both_withdraw(ada, bob):
    (_, copy), (_, same) = give(ada), give(bob)
    assert copy == same

    ada.call("memory_share", id=copy, withdraw=True)
    kept = bob.call("memory_get", id=copy)
    assert (kept["origin"], kept["evidence_count"]) == ("bob@example.com", 1)
    bob.call("memory_share", id=copy, withdraw=True)
    assert shared_texts(bob) == []


@pytest.mark.parametrize("whole_account", [False, True])
def test_a_copy_outlives_its_original_without_its_name(ada, bob, whole_account):
    uid, copy = give(ada)
    passed_on = bob.call("memory_share", id=copy, to="company")["id"]
    assert bob.call("memory_get", id=passed_on)["origin"] == ada.user.email

    ada.user.delete() if whole_account else ada.call("memory_delete", id=uid)

    assert [bob.call("memory_get", id=each)["origin"] for each in (copy, passed_on)] == [
        "anonymous"
    ] * 2
    lines = bob.call("memory_org_activity")["items"]
    assert not any(each["about"] == copy and each["actor"] == ada.user.email for each in lines)
    assert ("teammate" in json.dumps(lines)) != whole_account


@pytest.mark.parametrize("first", ["withdrawn", "withdrawn beside another's", "corrected there"])
def test_no_copy_of_a_copy_names_a_deleted_sharer(acme, ada, bob, first):
    _, copy = give(ada)
    in_sales = bob.call("memory_share", id=copy, to="Sales")["id"]
    bob.call("memory_share", id=in_sales, to="company")
    if first == "withdrawn beside another's":
        give(bob)
    if first == "corrected there":
        registry.call(
            Caller(acme["Nordics"].space.ref), "memory_correct", {"id": copy, "text": NEW}
        )
    else:
        ada.call("memory_share", id=copy, withdraw=True)

    ada.user.delete()

    assert OLD in shared_texts(acme.owner)
    assert tables_holding("teammate@") == []


def test_memory_org_counts_what_a_list_shows(ada):
    uid, _ = give(ada)
    newer = ada.call("memory_correct", id=uid, text=NEW)["id"]
    ada.call("memory_share", id=newer, to="Nordics")

    [seen] = ada.call("memory_org")["organisations"]
    assert shared_texts(ada) == [NEW]
    assert [each["memories"] for each in seen["departments"] if each["reads"]] == [1]


def test_the_log_shows_what_the_reader_may_see_now_and_pages(acme, ada, bob):
    for n in range(3):
        give(ada, f"Fact {n}.")
    assert log_of(acme.owner) == []

    first = bob.call("memory_org_activity", limit=2)
    rest = bob.call("memory_org_activity", cursor=first["next_cursor"])
    assert (len(first["items"]), len(rest["items"]), rest["next_cursor"]) == (2, 1, None)
    assert rest["items"][0]["text"] == "teammate@example.com shared a memory with Nordics."
    assert log_of(bob, since="2999") == []
    assert log_of(acme.join(ada, "Legal")) == []
    with pytest.raises(InvalidArgument, match="cursor"):
        ada.call("memory_org_activity", cursor=first["next_cursor"])
