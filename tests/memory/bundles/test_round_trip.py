"""Random histories survive an export and an import."""

import json
import random
import re
from contextlib import suppress

import pytest
from django.utils import timezone

from core.errors import FerneryError
from memory.bundles import plan, selection
from memory.models import Conflict, Decision, Memory
from tests.support.bundles import bundle_of, counts, import_

pytestmark = pytest.mark.usefixtures("hashed")

PLACES = ["Turin", "Lyon", "Oslo", "Porto"]
WORDINGS = ["I live in {}", "I moved to {}", "I no longer live in {}", "Atlas is hosted in {}"]
DATES = ["2019-03-01", "2021-06-01", "2023-09-01", None]


class Life:
    """Does to an account whatever its owner might."""

    def __init__(self, person, seed):
        self.person, self.dice = person, random.Random(seed)
        self.memories, self.decisions, self.moments = [], [], []

    def live(self, steps):
        acts = [self.add] * 4 + [self.talk, self.correct, self.update, self.mark]
        acts += [self.settle, self.decide, self.apply, self.erase]
        self.add()
        for _ in range(steps):
            # An act may be refused, as when it edits what is now history.
            with suppress(FerneryError):
                self.dice.choice(acts)()
            self.moments.append(timezone.now().isoformat())

    def pick(self, *options):
        return self.dice.choice(options)

    def fact(self):
        return self.pick(*WORDINGS).format(self.pick(*PLACES))

    def add(self):
        reply = self.person.call(
            "memory_add",
            text=self.fact(),
            at=self.pick(*DATES),
            collection=self.pick("default", "default", "work"),
            evidence=self.pick("direct", "direct", "inferred"),
            **self.pick(
                {},
                {},
                {"key": "home"},
                {"author": "Ann", "tags": ["said"]},
                {"external_id": "row-1", "source": "crm"},
                {"ttl_days": 30, "metadata": {"large": 1e22, "share": 0.1, "deep": [{"a": None}]}},
            ),
        )
        self.memories.append(reply["id"])

    def talk(self):
        messages = [{"role": "user", "content": self.pick("Yes", self.fact())} for _ in range(3)]
        reply = self.person.call("memory_add_conversation", thread="chat", messages=messages)
        self.memories += [each["id"] for each in reply["results"]]

    def change(self, tool, **arguments):
        return self.person.call(tool, id=self.pick(*self.memories), **arguments)

    def correct(self):
        self.memories.append(self.change("memory_correct", text=self.fact())["id"])

    def update(self):
        edits = [{"text": self.fact()}, {"at": "2020-02-02"}, {"thread": "chat"}, {"key": "home"}]
        self.change("memory_update", **self.pick(*edits, {"collection": "work"}))

    def mark(self):
        tool, arguments = self.pick(
            ("memory_dismiss", {}),
            ("memory_dismiss", {"restore": True}),
            ("memory_pin", {}),
            ("memory_feedback", {"helpful": False}),
        )
        self.change(tool, **arguments)

    def settle(self):
        conflicts = Conflict.objects.filter(space_id=self.person.caller.space.pk).order_by("pk")
        if uids := list(conflicts.values_list("uid", flat=True)):
            keep = self.pick("earlier", "later", "both")
            self.person.call("memory_resolve", id=self.pick(*uids), keep=keep)

    def decide(self):
        reply = self.person.call(
            "decision_record",
            scenario="Where to host Atlas",
            choice=f"Host it in {self.pick(*PLACES)}",
            premises=self.memories[-2:],
            **{self.pick("caused_by", "influenced_by"): self.decisions[-1:]},
        )
        self.decisions.append(reply["id"])

    def apply(self):
        if self.decisions:
            outcome = self.pick({"held": True}, {"actual_choice": "Host it nowhere"})
            self.person.call("decision_outcome", id=self.pick(*self.decisions), **outcome)

    def erase(self):
        if self.dice.random() < 0.4:
            self.change("memory_delete")


def answers(person, moments):
    """What the tools say of the past and the present, with each id replaced by its place."""
    space = person.caller.space
    uids = {
        model: list(model.objects.filter(space=space.pk).order_by("pk").values_list("uid"))
        for model in (Memory, Conflict, Decision)
    }
    said = [person.call("memory_history", id=uid) for (uid,) in uids[Memory][::3]]
    for when in [{}, {"as_of": "2022-01-01"}, *({"known_at": each} for each in moments)]:
        said += [
            person.call("memory_list", limit=1000, **when),
            person.call("memory_list", limit=1000, status="all", **when),
            person.call("memory_conflicts", **when),
            person.call("memory_conflicts", status="settled", **when),
            person.call(
                "decision_recall", situation="Where to host Atlas", include_all=True, **when
            ),
        ]
    places = {uid: f"#{place}" for each in uids.values() for place, (uid,) in enumerate(each)}
    places[space.uid] = "space"
    return json.loads(re.sub("[a-z2-7]{16}", lambda id: places.get(id[0], id[0]), json.dumps(said)))


@pytest.mark.parametrize("seed", range(4))
def test_a_random_history_survives(owner, outsider, monkeypatch, seed):
    monkeypatch.setattr(plan, "_BATCH_ITEMS", 7)
    monkeypatch.setattr(selection, "AT_ONCE", 9)
    life = Life(owner, seed)
    life.live(25)
    older = bundle_of(owner)
    life.live(25)
    bundle = bundle_of(owner)
    total = len(bundle["memories"])

    assert counts(import_(outsider, bundle)) == (total, 0, 0)

    assert bundle_of(outsider) == bundle
    assert answers(outsider, life.moments[10::15]) == answers(owner, life.moments[10::15])
    for person in (outsider, owner):
        assert counts(import_(person, bundle)) == (0, 0, total)
        assert bundle_of(person) == bundle

    # Merged with its own past, into one collection, it still gives a bundle that can be imported.
    for each in (older, bundle):
        counts(import_(outsider, each, collection="merged"))
    assert counts(import_(outsider, bundle_of(outsider)))[:2] == (0, 0)
