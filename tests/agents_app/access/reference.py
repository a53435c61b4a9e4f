"""Who may see what, as docs/agents.md tells it. It imports nothing of the product."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

OK = "ok"


class Memory(NamedTuple):
    agent: str
    collection: str
    word: str


class Grant(NamedTuple):
    owner: str
    grantee: str
    permission: str
    collection: str | None


class Offer(NamedTuple):
    grant: Grant
    memory: Memory
    into: str
    until: int
    answered: bool = False


@dataclass
class Reference:
    """A question is answered with an error's code or OK, and the set of what is shown."""

    day: int = 0
    paused: set[str] = field(default_factory=set)
    memories: set[Memory] = field(default_factory=set)
    grants: dict[Grant, float] = field(default_factory=dict)
    """The day on which each ends."""
    offers: dict[str, Offer] = field(default_factory=dict)

    def grant(self, grant, days):
        self.grants[grant] = self.day + (days or inf)

    def revoke(self, grant):
        del self.grants[grant]
        self._settle()

    def wait(self, days):
        self.day += days
        self._settle()

    def forget(self, memory):
        self.memories.remove(memory)
        self._settle()

    def delete(self, agent):
        self.paused.discard(agent)
        self.memories -= self.own(agent)
        self.grants = {g: end for g, end in self.grants.items() if agent not in g[:2]}
        self._settle()

    def _settle(self):
        self.grants = {grant: end for grant, end in self.grants.items() if end > self.day}
        self.offers = {
            uid: each
            for uid, each in self.offers.items()
            if each.grant in self.grants and each.memory in self.memories and each.until > self.day
        }

    def own(self, agent):
        return {each for each in self.memories if each.agent == agent}

    def granted(self, agent):
        return {m for m in self.memories if self._cover(agent, m.agent, "read", m.collection)}

    def _cover(self, grantee, owner, permission, collection):
        fitting = (Grant(owner, grantee, permission, each) for each in (collection, None))
        return next((each for each in fitting if each in self.grants), None)

    def _verdict(self, grantee, owner, permission, collection):
        held = {each.permission for each in self.grants if each[:2] == (owner, grantee)}
        if not held:
            return "not_found"
        if permission not in held or owner in self.paused:
            return "forbidden"
        is_covered = not collection or self._cover(grantee, owner, permission, collection)
        return OK if is_covered else "forbidden"

    def ask(self, agent, owner, collection):
        _, found = self.ask_all(agent, collection)
        return self._verdict(agent, owner, "read", collection), found & self.own(owner)

    def ask_all(self, agent, collection):
        awake = {each for each in self.granted(agent) if each.agent not in self.paused}
        return OK, {each for each in awake if collection in (None, each.collection)}

    def get(self, agent, memory):
        """A grant lets an agent ask, and nothing else."""
        return (OK, {memory}) if memory in self.own(agent) else ("not_found", set())

    def waiting(self, agent=None):
        unanswered = {uid: each for uid, each in self.offers.items() if not each.answered}
        return {uid for uid, each in unanswered.items() if agent in (None, each.grant.owner)}

    def may_offer(self, memory, to, into):
        return self._verdict(memory.agent, to, "offer", into)

    def offer(self, uid, memory, to, into, days):
        grant = self._cover(memory.agent, to, "offer", into)
        for renewed in [u for u in self.waiting() if self.offers[u][:3] == (grant, memory, into)]:
            del self.offers[renewed]
        self.offers[uid] = Offer(grant, memory, into, self.day + days)

    def may_answer(self, agent, uid, accept):
        """With no agent, it is the owner who answers."""
        offer = self.offers.get(uid)
        if not offer or agent not in (None, offer.grant.owner):
            return "not_found"
        if offer.answered:
            return "conflict"
        return "forbidden" if accept and offer.grant.grantee in self.paused else OK

    def answer(self, uid, accept):
        offer = self.offers[uid] = self.offers[uid]._replace(answered=True)
        if accept:
            self.memories.add(Memory(offer.grant.owner, offer.into, offer.memory.word))
