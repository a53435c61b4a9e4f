"""Who reads what, case by case. `test_reach_model` has generated organisations."""

from dataclasses import replace

import pytest

from core import hooks, registry
from core.errors import Forbidden, InvalidArgument, NotFound
from gateway.callers import key_caller
from orgs import reach
from tests.support.orgs import make_org

pytestmark = pytest.mark.usefixtures("hashed")

ORG_TOOLS = {"memory_share", "memory_org", "memory_org_activity"}


def tools_of(caller):
    return {tool.name for tool in registry.tools_for(caller)} & ORG_TOOLS


def test_a_key_pays_for_organisations_only_while_its_account_is_in_one(owner, monkeypatch):
    looked, places_of = [], reach.places_of
    monkeypatch.setattr(reach, "places_of", lambda *who: looked.append(who) or places_of(*who))
    assert key_caller(owner.key).organisations == ()
    assert looked == []

    acme = make_org(owner, "Acme", {})
    assert key_caller(owner.key).organisations == (acme.organisation.pk,)


def test_a_role_opens_no_space_and_a_move_holds_at_once(owner, teammate):
    acme = make_org(owner, "Acme", {"sales": None, "sales-ops": None})
    ada = acme.join(teammate, "sales-ops")
    copy = ada.share("Discounts stop at nine percent.", "SALES-OPS")["id"]
    private = ada.call("memory_add", text="My discount is secret.")["id"]

    for department in (None, "sales"):
        boss = acme.join(owner, department, "owner")
        assert boss.call("memory_recall", query="discounts")["hits"] == []
        with pytest.raises(NotFound):
            boss.call("memory_get", id=copy)
        assert not any(v(boss.caller, acme["sales-ops"].space.uid) for v in hooks.visits)

    boss = acme.join(owner, "sales-ops", "owner")
    [hit] = boss.call("memory_recall", query="discounts")["hits"]
    assert (hit["id"], hit["origin"]) == (copy, teammate.user.email)
    assert hit["owner"] == "sales-ops, department of Acme"
    with pytest.raises(NotFound):
        boss.call("memory_get", id=private)


def test_a_confined_key_has_no_part_in_organisations(owner):
    make_org(owner)
    caller = key_caller(owner.new_key(collection="notes"))

    assert (caller.shared, caller.organisations, tools_of(caller)) == ((), (), set())
    for tool, arguments in [("memory_org", {}), ("memory_share", {"id": "x", "to": "company"})]:
        with pytest.raises(Forbidden, match="confined"):
            registry.call(caller, tool, arguments)


def test_widening_is_one_statement_and_leaves_outsiders_alone(owner, outsider, monkeypatch):
    make_org(owner, departments={"Sales": None})
    statements, fetch = [], reach.fetch
    monkeypatch.setattr(reach, "fetch", lambda *given: statements.append(1) or fetch(*given))

    assert reach.widen(outsider.caller) is outsider.caller
    widened = reach.widen(owner.caller)
    assert (len(statements), len(widened.shared)) == (2, 1)
    assert reach.widen(widened) == widened
    assert reach.widen(replace(owner.caller, user_id=None)).shared == ()


def test_the_statement_is_not_planned_anew_for_each_request(owner):
    def times_planned():
        counted = "SELECT sum(custom_plans) FROM pg_prepared_statements WHERE statement ~ %(like)s"
        return reach.fetch(counted, {"like": "RECURSIVE seat"})

    def widen_often():
        for _ in range(10):
            reach.places_of(owner.user.pk)
            reach.places_of(owner.user.pk, agent_id=1)

    widen_often()
    before = times_planned()
    widen_often()
    assert times_planned() == before != [(None,)]


def test_memory_org_shows_the_tree_and_counts_only_what_is_read(owner, teammate):
    acme = make_org(owner, "Acme", {"Sales": None, "Nordics": "Sales", "Legal": None})
    acme.project("Merger", owner)
    acme.join(owner, "Legal", "owner").share("The lease ends in May.", "Legal")
    ada = acme.join(teammate, "Sales")
    acme.project("Launch", teammate)
    ada.share("Oslo pays in kroner.", "Nordics")

    reply = registry.call(ada.caller, "memory_org", {})
    [seen] = reply.data["organisations"]
    assert [(d["name"], d["depth"], d["reads"], d["memories"]) for d in seen["departments"]] == [
        ("Legal", 0, False, None),
        ("Sales", 0, True, 0),
        ("Nordics", 1, True, 1),
    ]
    assert [each["name"] for each in seen["projects"]] == ["Launch"]
    assert "\n  - Nordics: you read and share into it" in reply.text


def test_a_name_in_several_organisations_is_a_clear_error(owner):
    first, second = (make_org(owner, name, {"Sales": None}) for name in ("Acme", "Birch"))
    first.join(owner, "Sales", "owner")
    me = second.join(owner, "Sales", "owner")
    uid = me.call("memory_add", text="The fair is in June.")["id"]

    for name in ("sales", "company"):
        with pytest.raises(InvalidArgument, match="several spaces"):
            me.call("memory_share", id=uid, to=name)
    with pytest.raises(InvalidArgument, match=second.uid):
        me.call("memory_org_activity")
    with pytest.raises(NotFound, match="no space named 'Sal'"):
        me.call("memory_share", id=uid, to="Sal")
    shared = me.call("memory_share", id=uid, to="sales", organisation="BIRCH")
    assert shared["space"] == second["Sales"].space.uid
    with pytest.raises(Forbidden, match="belongs to Birch"):
        me.call("memory_share", id=shared["id"], to=first["Sales"].uid)


def test_the_longest_standing_owner_answers_for_every_space(owner, teammate):
    acme = make_org(owner, departments={"Sales": None})
    acme.join(teammate, role="owner")
    spaces = [acme.organisation.space_id, acme["Sales"].space_id, acme.project("P").space_id]

    def accounts(space):
        return {find(space) for find in hooks.space_account} - {None}

    assert [accounts(each) for each in spaces] == [{owner.user.pk}] * 3
    acme.join(owner, role="admin")
    assert accounts(spaces[1]) == {teammate.user.pk}
    assert accounts(owner.user.space_id) == set()
