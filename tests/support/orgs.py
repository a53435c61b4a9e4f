"""Organisations for tests, built from rows.

acme = make_org(owner, "Acme", {"Sales": None, "Nordics": "Sales"})
ada = acme.join(teammate, "Nordics")
ada.call("memory_share", id=..., to="Nordics")
"""

from dataclasses import dataclass

from accounts.models import User
from core import registry
from gateway.callers import user_caller
from memory.models import Space
from orgs.arguments import NewInvitation
from orgs.models import Assignment, Department, Membership, Organisation, Project
from orgs.services.inviting import invite
from tests.support.accounts import make_person
from tests.support.agents import make_agent


@dataclass(frozen=True)
class Member:
    """Like a `Person`, but with a caller that is built for each call, as a request's is."""

    user: User
    key: str

    @property
    def caller(self):
        return user_caller(self.user)

    def call(self, tool, /, **arguments):
        return registry.call(self.caller, tool, arguments).data

    def share(self, text, to, *, answerable=False, **fields):
        """Add a memory and share it. The reply of `memory_share`, whose `id` is the copy's."""
        added = self.call("memory_add", text=text, **fields)
        return self.call("memory_share", id=added["id"], to=to, answerable=answerable)


@dataclass(frozen=True)
class Company:
    organisation: Organisation
    owner: Member

    @property
    def uid(self):
        return self.organisation.uid

    def __getitem__(self, name):
        return self.organisation.departments.get(name=name)

    def department(self, name, parent=None, **fields):
        return self.organisation.departments.create(
            name=name, parent=parent and self[parent], space=Space.objects.create(), **fields
        )

    def project(self, name, *people):
        project = Project.objects.create(
            organisation=self.organisation, name=name, space=Space.objects.create()
        )
        project.members.set([self.membership(person) for person in people])
        return project

    def membership(self, person):
        return self.organisation.members.get(user=person.user)

    def join(self, person, department=None, role="member"):
        """Add or move a person, given as such or as the address of a new account."""
        if isinstance(person, str):
            person = make_person(person)
        Membership.objects.update_or_create(
            organisation=self.organisation,
            user=person.user,
            defaults={"department": department and self[department], "role": role},
        )
        return Member(person.user, person.key)

    def assign(self, bot, department):
        return Assignment.objects.create(
            membership=self.membership(bot.owner),
            agent=bot.agent,
            department=department and self[department],
        )

    def set_answering(self, department, answering):
        Department.objects.filter(pk=self[department].pk).update(answering=answering)


def make_org(owner, name="Acme", departments=None):
    """`departments` maps each name to its parent's or None, parents first."""
    organisation = Organisation.objects.create(name=name, space=Space.objects.create())
    company = Company(organisation, Member(owner.user, owner.key))
    company.join(owner, role="owner")
    for department, parent in (departments or {}).items():
        company.department(department, parent)
    return company


def admin_rows(owner):
    acme = make_org(owner, "Acme", {"Sales": None})
    acme.project("Launch", owner)
    acme.assign(make_agent(owner, "clerk"), "Sales")
    acme.owner.share("The quay is closed on Sundays.", "company")
    invite(caller=owner.caller, org=acme.uid, wanted=NewInvitation(email="new@example.com"))
