"""Random changes, each made to the product through a random door and to the reference."""

import re
from datetime import timedelta
from itertools import count

from django.db.models import F
from django.utils import timezone

from agents_app import models
from agents_app.services.grants import drop_expired_grants
from agents_app.services.offers import drop_expired_offers
from memory.models import Memory as Row
from tests.agents_app.access.reference import OK, Grant, Memory, Reference

NAMES = ("ash", "birch", "cedar")
COLLECTIONS = ("barn", "house")


class World:
    def __init__(self, chance, owner, http, web, doors):
        self.chance, self.owner, self.http, self.web, self.doors = chance, owner, http, web, doors
        self.model, self.words = Reference(), (f"word{n}x" for n in count())
        self.agents, self.keys, self.dead_keys = {}, {}, set()
        self.meanings = {}
        """What each id stands for, kept after its row has gone."""
        self.offered = []
        self.met = set()
        for name in NAMES:
            self.create(name)

    def manage(self, method, path, **body):
        headers = {"X-API-Key": self.owner.key}
        reply = self.http.request(method, f"/api/v1/{path}", json=body or None, headers=headers)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def submit(self, path, **form):
        reply = self.web.post(path, {name: value or "" for name, value in form.items()})
        assert reply.status_code == (200 if "/canvas/" in path else 302), reply.text

    def by_page(self):
        return self.chance.random() < 0.5

    def id_of(self, meaning):
        return next(uid for uid, each in reversed(self.meanings.items()) if each == meaning)

    def learn_ids(self):
        rows = Row.objects.values_list("uid", "space__name", "collection__name", "text")
        self.meanings |= {uid: Memory(*at, text.split()[-1]) for uid, *at, text in rows}
        terms = ("owner__name", "grantee__name", "permission", "collection")
        for uid, *each in models.Grant.objects.values_list("uid", *terms):
            self.meanings[uid] = Grant(*each)

    def barred(self, door, name):
        """The code with which a door refuses all that an agent does."""
        if self.keys[name]["id"] in self.dead_keys and door.name != "chat page":
            return "unauthenticated"
        return "forbidden" if name in self.model.paused else None

    def call(self, name, expected, tool, **arguments):
        """What it showed, if it was allowed."""
        door = self.chance.choice(self.doors)
        secret = self.keys[name]["secret"]
        ((code, shown),) = door.run(self.agents[name]["id"], secret, [(tool, arguments)])
        assert code == (self.barred(door, name) or expected), (door.name, tool, shown)
        self.met.add((tool, code))
        return shown if code == OK else None

    def create(self, name):
        self.agents[name] = self.manage("POST", "agents/", name=name)
        self.new_key(name)
        for collection in COLLECTIONS:
            self.add(name, collection)

    def new_key(self, name):
        self.keys[name] = self.manage("POST", f"agents/{name}/keys/", name="Tests")

    def add(self, name, collection):
        memory = Memory(name, collection, next(self.words))
        given = {"text": f"Gate {memory.word}", "type": "episodic", "collection": collection}
        if self.call(name, OK, "memory_add", **given):
            self.model.memories.add(memory)

    # Each change returns the agent whose view it is most likely to alter.

    def grant(self):
        terms = self.chance.choice(["read", "offer"]), self.chance.choice([None, *COLLECTIONS])
        grant = Grant(*self.chance.sample(NAMES, 2), *terms)
        days = self.chance.choice([None, 7, 30])
        owner, grantee = (self.agents[name]["id"] for name in grant[:2])
        body = grant._asdict() | {"owner": owner, "grantee": grantee}
        if not self.by_page():
            end = days and (timezone.now() + timedelta(days=days)).isoformat()
            self.manage("POST", "grants/", **grant._asdict(), expires_at=end)
        elif self.by_page():
            self.submit(f"/app/agents/{owner}/grants/new/", **body, days=days)
        else:
            self.submit("/app/canvas/grant/", **body, hours=days and days * 24)
        self.model.grant(grant, days)
        return grant.grantee

    def revoke(self):
        if not self.model.grants:
            return self.grant()
        uid = self.id_of(grant := self.chance.choice(list(self.model.grants)))
        if not self.by_page():
            self.manage("DELETE", f"grants/{uid}/")
        elif self.by_page():
            self.submit(f"/app/agents/{grant.owner}/grants/{uid}/revoke/")
        else:
            self.submit("/app/canvas/revoke/", grant=uid)
        self.model.revoke(grant)
        return grant.grantee

    def wait(self):
        """Days pass, as every expiry comes nearer. Housekeeping may or may not have run."""
        days, before = self.chance.choice([3, 7, 23]), list(self.model.grants)
        for table in (models.Grant, models.Offer):
            table.objects.update(expires_at=F("expires_at") - timedelta(days=days))
        if self.chance.random() < 0.2:
            drop_expired_grants()
            drop_expired_offers()
        self.model.wait(days)
        ended = [each.grantee for each in before if each not in self.model.grants]
        return self.chance.choice(ended or NAMES)

    def pause_or_resume(self):
        name = self.chance.choice(sorted(self.model.paused) or NAMES)
        act = "resume" if name in self.model.paused else "pause"
        if self.by_page():
            self.submit(f"/app/agents/{name}/pause/", **{act: ""})
        else:
            self.manage("POST", f"agents/{name}/{act}/")
        self.model.paused ^= {name}
        return name

    def revoke_key(self):
        uid = self.keys[name := self.chance.choice(NAMES)]["id"]
        if self.by_page():
            self.submit(f"/app/agents/{name}/keys/{uid}/revoke/")
        else:
            self.manage("DELETE", f"agents/{name}/keys/{uid}/")
        self.dead_keys.add(uid)
        return name

    def delete(self, name):
        if self.by_page():
            self.submit(f"/app/agents/{name}/delete/")
        else:
            self.manage("DELETE", f"agents/{name}/")
        self.model.delete(name)

    def forget(self):
        offered = {each.memory for each in self.model.offers.values()}
        memory = self.chance.choice(sorted(offered or self.model.memories))
        space = self.agents[memory.agent]["space"]
        self.submit(f"/in/{space}/app/memories/{self.id_of(memory)}/delete/")
        self.model.forget(memory)
        self.add(memory.agent, memory.collection)
        return self.chance.choice(NAMES)

    def offer(self):
        pairs = [each[:2] for each in self.model.grants if each.permission == "offer"]
        to, sender = self.chance.choice([*pairs, *pairs, self.chance.sample(NAMES, 2)])
        if own := sorted(self.model.own(sender)):
            memory, into = self.chance.choice(own), self.chance.choice(COLLECTIONS)
            days = self.chance.choice([3, 30])
            given = {"agent": to, "id": self.id_of(memory), "collection": into, "ttl_days": days}
            expected = self.model.may_offer(memory, to, into)
            if shown := self.call(sender, expected, "memory_offer_to_agent", **given):
                uid = re.search(r"Offered to \w+ as (\w+)", shown)[1]
                self.model.offer(uid, memory, to, into, days)
                self.offered.append((uid, to))
                self.meanings[uid] = uid
        return to

    def answer(self):
        if not self.offered:
            return self.offer()
        waiting = [each for each in self.offered if each[0] in self.model.waiting()]
        uid, to = self.chance.choice(self.chance.choice([waiting or self.offered, self.offered]))
        name = self.chance.choice([to, to, to, None, self.chance.choice(NAMES)])
        accept = self.chance.random() < 0.75
        expected = self.model.may_answer(name, uid, accept)
        given = {"id": uid, "action": "accept" if accept else "decline"}
        if name:
            done = self.call(name, expected, "memory_offer_resolve", **given)
        else:
            reply, done = self.web.post(f"/app/offers/{uid}/", given), expected == OK
            assert reply.status_code == (404 if expected == "not_found" else 302)
        if done:
            self.model.answer(uid, accept)
        return to
