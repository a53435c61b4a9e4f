"""Agents for tests."""

from dataclasses import dataclass

from accounts.services import create_key
from agents_app.callers import acting_as
from agents_app.models import Agent, Grant, Offer
from agents_app.services.grants import create_grant
from core import registry
from core.caller import ALL_CAPABILITIES, Caller
from memory.models import Memory, Space
from tests.support.accounts import Person


@dataclass(frozen=True)
class Bot:
    owner: Person
    agent: Agent
    key: str

    @property
    def caller(self):
        return acting_as(self.owner.caller, Agent.objects.get(pk=self.agent.pk))

    def call(self, tool, /, **arguments):
        return registry.call(self.caller, tool, arguments).data


def make_agent(owner, name, **fields):
    fields.setdefault("capabilities", sorted(ALL_CAPABILITIES - {"manage"}))
    agent = Agent.objects.create(user=owner.user, space=Space.objects.create(), name=name, **fields)
    maker = Caller(agent.space.ref, user_id=owner.user.pk)
    _, key = create_key(caller=maker, name="Tests", capabilities=agent.capabilities)
    return Bot(owner, agent, key)


def grant(owner, grantee, permission="read", **limits):
    """Lets the bot `grantee` ask the bot `owner`, or offer to it."""
    return create_grant(
        caller=owner.owner.caller,
        owner=owner.agent,
        grantee=grantee.agent,
        permission=permission,
        **limits,
    )


def admin_rows(owner):
    sender, recipient = (
        Agent.objects.create(
            user=owner.user, space=Space.objects.create(), name=name, capabilities=[]
        )
        for name in ("sender", "recipient")
    )
    made = Grant.objects.create(owner=recipient, grantee=sender, permission="offer")
    Offer.objects.create(grant=made, memory=Memory.objects.first(), expires_at=made.created_at)
