"""No cycle, no organisation without an owner, and no reach gained unawares."""

import random
from contextlib import suppress
from functools import partial

import pytest
from django.urls import reverse

from accounts.models import User
from core import limits
from core.errors import Conflict, FerneryError, InvalidArgument, NotFound
from memory.models import Space
from orgs import reach, tree
from orgs.arguments import DepartmentChange, DepartmentRemoval, MemberChange, NewDepartment
from orgs.models import Activity, Membership, Organisation
from orgs.services import departments, dissolving, members, organisations
from tests.support.accounts import make_person
from tests.support.agents import make_agent
from tests.support.memory import at_once
from tests.support.orgs import make_org

pytestmark = pytest.mark.usefixtures("hashed")


def move(company, name, parent):
    wanted = DepartmentChange(parent=parent)
    return departments.change_department(
        caller=company.owner.caller, org=company.uid, department=name, wanted=wanted
    )


def owners(company):
    return sorted(company.organisation.members.filter(role="owner").values_list("user__email"))


def quietly(call):
    with suppress(FerneryError):
        return call()


def test_a_tree_takes_no_cycle_and_has_a_greatest_depth(owner, monkeypatch):
    acme = make_org(owner, departments={"A": None, "B": "A", "C": "B", "D": None, "E": "D"})
    for parent in "ABC":
        with pytest.raises(InvalidArgument, match="beneath it"):
            move(acme, "A", parent)
    monkeypatch.setattr(limits, "DEPARTMENT_DEPTH", 4)
    with pytest.raises(InvalidArgument, match="4 deep"):
        move(acme, "D", "C")
    assert move(acme, "D", "B").parent == acme["B"]
    with pytest.raises(Conflict, match="already a department"):
        departments.create_department(
            caller=owner.caller, org=acme.uid, wanted=NewDepartment(name=" a ")
        )


@pytest.mark.django_db(transaction=True)
def test_racing_requests_make_no_cycle_and_leave_an_owner():
    people = [make_person(f"p{n}@example.com") for n in range(4)]
    acme = make_org(people[0], departments=dict.fromkeys("ABCD"))
    moves = [partial(move, acme, a, b) for a, b in zip("ABCD", "BCDA", strict=True)]
    assert at_once(*[partial(quietly, each) for each in moves]).count(None) == 1

    def leave(person):
        members.remove_member(caller=person.caller, org=acme.uid, member=person.user.email)

    def step_down(person):
        wanted = MemberChange(role="member")
        members.change_member(
            caller=person.caller, org=acme.uid, member=person.user.email, wanted=wanted
        )

    for act in (step_down, leave):
        for person in people:
            acme.join(person, role="owner")
        at_once(*[partial(quietly, partial(act, person)) for person in people])
        assert len(owners(acme)) == 1

    for person, role in zip(people, ["owner", "owner", "member", "admin"], strict=True):
        acme.join(person, role=role)
    at_once(people[0].user.delete, people[1].user.delete)
    assert owners(acme) == [("p3@example.com",)]


def test_deleting_the_last_members_erases_the_organisation(owner, teammate):
    acme = make_org(owner, departments={"Sales": None, "Nordics": "Sales"})
    acme.project("Launch", owner)
    acme.join(teammate, "Sales").share("The van is blue.", "Nordics")
    acme.assign(make_agent(teammate, "scout"), "Sales")

    User.objects.all().delete()

    assert [model.objects.count() for model in (Organisation, Space, Activity)] == [0, 0, 0]


def test_deleting_an_organisation_spares_its_members_memories(owner):
    acme = make_org(owner, departments={"Sales": None})
    acme.join(owner, "Sales", "owner").share("The van is blue.", "Sales")

    organisations.delete_organisation(caller=owner.caller, org=acme.uid)

    assert Space.objects.get() == owner.user.space
    assert [each["origin"] for each in acme.owner.call("memory_list")["items"]] == [None]


def test_the_admin_keeps_the_same_rules(client, owner, teammate):
    acme = make_org(owner, departments={"A": None, "B": "A"})
    other = make_org(teammate, "Birch", {"X": None})
    client.force_login(User.objects.create_superuser("root@example.com"))
    a = reverse("admin:orgs_department_change", args=[acme["A"].pk])
    me = acme.membership(owner).pk
    member = reverse("admin:orgs_membership_change", args=[me])

    for address, given, refusal in [
        (a, {"name": "A", "parent": acme["B"].pk}, "beneath it"),
        (a, {"name": "A", "parent": other["X"].pk}, "another organisation"),
        (a, {"name": "b"}, "already a department"),
        (member, {"role": "admin"}, "needs an owner"),
        (member, {"role": "owner", "department": other["X"].pk}, "another organisation"),
        (reverse("admin:orgs_membership_delete", args=[me]), {"post": "yes"}, "last owner"),
    ]:
        assert refusal in client.post(address, given).text
    assert client.post(member, {"role": "owner", "department": acme["B"].pk}).status_code == 302
    assert Membership.objects.get(pk=me).department == acme["B"]


@pytest.mark.parametrize("seed", range(6))
def test_removing_a_department_gives_nobody_more_than_its_plan_says(owner, seed):
    dice, parents = random.Random(seed), {}
    for name in "ABCDEF":
        parents[name] = dice.choice([None, *parents, *parents])
    acme = make_org(owner, departments=parents)
    people = {name: acme.join(f"{name}@example.com", name) for name in parents}
    gone = dice.choice("ABCD")
    copy = people[gone].share("The van is blue.", gone)
    wanted = DepartmentRemoval(people_to=dice.choice([None, *sorted(set(parents) - {gone})]))
    before = {name: set(person.caller.shared) for name, person in people.items()}
    plan = dissolving.plan_removal(reach.standing(owner.caller), gone, wanted)

    project = dissolving.remove_department(
        caller=owner.caller, org=acme.uid, department=gone, wanted=wanted, seal=plan.seal
    )

    assert project.space.uid == copy["space"]
    for name, person in people.items():
        after = set(person.caller.shared)
        told = [{d.space.ref for d in each if name == gone} for each in (plan.gained, plan.lost)]
        assert [after - before[name], before[name] - after] == told
    assert people[gone].call("memory_get", id=copy["id"])["text"] == "The van is blue."


def test_a_removal_that_is_no_longer_the_one_shown_is_refused(owner, teammate):
    acme = make_org(owner, departments={"Sales": None, "Legal": None, "Empty": None})
    ada = acme.join(teammate, "Sales")
    copy = ada.share("The van is blue.", "Sales")["id"]
    wanted = DepartmentRemoval(people_to="Legal", kept_for="nobody")
    remove = partial(dissolving.remove_department, caller=owner.caller, org=acme.uid, wanted=wanted)
    seal = dissolving.plan_removal(reach.standing(owner.caller), "Sales", wanted).seal
    acme.department("Disputes", "Legal")

    with pytest.raises(Conflict, match="no longer"):
        remove(department="Sales", seal=seal)
    assert remove(department="Sales").name == "Sales (former department)"
    with pytest.raises(NotFound):
        ada.call("memory_get", id=copy)
    space = acme["Empty"].space_id
    assert remove(department="Empty") is None
    assert not Space.objects.filter(pk=space).exists()


@pytest.mark.parametrize("how", ["person", "department", "removal", "staff"])
def test_nobody_keeps_through_an_agent_what_a_move_took_away(client, owner, teammate, how):
    acme = make_org(owner, "Acme", {"Sales": None, "Nordics": "Sales", "Legal": None})
    acme.join(teammate, "Sales")
    near, trusted = (make_agent(teammate, name) for name in ("near", "trusted"))
    acme.assign(near, "Nordics")
    acme.assign(trusted, "Legal")
    member, asked = acme.membership(teammate), {"caller": owner.caller, "org": acme.uid}

    if how == "person":
        members.change_member(**asked, member=member.uid, wanted=MemberChange(department=None))
    elif how == "department":
        move(acme, "Nordics", None)
    elif how == "removal":
        plan = dissolving.plan_removal(reach.standing(owner.caller), "Sales", DepartmentRemoval())
        assert [each.agent.name for each in plan.agents] == ["near"]
        dissolving.remove_department(**asked, department="Sales", wanted=DepartmentRemoval())
    else:
        client.force_login(User.objects.create_superuser("staff@example.com"))
        client.post(reverse("admin:orgs_membership_change", args=[member.pk]), {"role": "member"})

    assert near.caller.shared == ()
    assert acme["Legal"].space.ref in trusted.caller.shared
    [line] = acme.owner.call("memory_org_activity", action="agent_assigned")["items"]
    assert (
        line["text"] == "Its owner no longer reads Nordics, so the agent near was taken out of it."
    )


def test_the_walks_of_a_tree_agree_and_end_even_on_a_cycle():
    dice = random.Random(1)
    parents = {n: dice.choice([None, *range(n)]) for n in range(40)}
    for root in parents:
        assert tree.beneath(parents, root) == {n for n in parents if root in tree.above(parents, n)}
    assert tree.beneath({1: 2, 2: 1}, 1) == set(tree.above({1: 2, 2: 1}, 1)) == {1, 2}
