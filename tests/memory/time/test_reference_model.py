"""Any order of writes, against a model that simply replays what it was told."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import count, permutations

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import Conflict, InvalidArgument, NotFound
from memory.models import Collection, Memory
from tests.support.memory import add_all, at_once, listed, recalled

pytestmark = pytest.mark.usefixtures("hashed")

YEARS = range(2001, 2006)
ADD = st.tuples(
    st.just("add"),
    st.sampled_from(["a", "b", None]),
    st.sampled_from(YEARS),
    st.sampled_from([None, None, 1, 2]),
)
CHANGE = st.tuples(st.sampled_from(["correct", "dismiss", "restore", "delete"]), st.integers(0, 20))
collections = (f"run-{number}" for number in count())


@dataclass
class Fact:
    key: str | None
    start: int
    end: int
    uid: str
    texts: list[tuple[datetime, str]]
    dismissed: bool = False


@dataclass
class Model:
    facts: list[Fact] = field(default_factory=list)
    """In order of arrival."""

    def line(self, fact, known_at):
        """The facts under its key that were known, in order of time and then of arrival."""
        same = [each for each in self.facts if each is fact or (fact.key and each.key == fact.key)]
        return sorted(
            (each for each in same if each.texts[0][0] <= known_at), key=lambda each: each.start
        )

    def holds(self, fact, year, known_at):
        begun = [each for each in self.line(fact, known_at) if each.start <= year]
        return bool(begun) and begun[-1] is fact and year < fact.end and not fact.dismissed

    def texts(self, year, known_at):
        holding = [fact for fact in self.facts if self.holds(fact, year, known_at)]
        return sorted(
            [text for time, text in fact.texts if time <= known_at][-1] for fact in holding
        )

    def delete(self, fact):
        line = self.line(fact, timezone.now())
        gone = line[: line.index(fact) + 1]
        self.facts = [each for each in self.facts if each not in gone]


def act(person, model, collection, text, action, *details):
    if action == "add":
        key, start, years = details
        times = {"valid_from": str(start), "valid_until": years and str(start + years)}
        uid = person.call("memory_add", text=text, key=key, collection=collection, **times)["id"]
        model.facts.append(Fact(key, start, start + (years or 9999), uid, [(timezone.now(), text)]))
    elif model.facts:
        fact = model.facts[details[0] % len(model.facts)]
        if action == "delete":
            person.call("memory_delete", id=fact.uid)
            model.delete(fact)
        elif action != "correct":
            person.call("memory_dismiss", id=fact.uid, restore=action == "restore")
            fact.dismissed = action == "dismiss"
        elif model.holds(fact, timezone.now().year, timezone.now()):
            fact.uid = person.call("memory_correct", id=fact.uid, text=text)["id"]
            fact.texts.append((timezone.now(), text))
        else:
            with pytest.raises(Conflict):
                person.call("memory_correct", id=fact.uid, text=text)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(ADD | ADD | CHANGE, min_size=3, max_size=10))
def test_reads_on_both_axes_agree_with_the_model(owner, steps):
    model, collection, moments = Model(), next(collections), []
    for number, step in enumerate(steps):
        act(owner, model, collection, f"Parcel {number}", *step)
        moments.append(timezone.now())

    for known_at in moments:
        for year in (*YEARS, 2008):
            times = {"as_of": str(year), "known_at": known_at.isoformat(), "collection": collection}
            assert sorted(listed(owner, **times)) == model.texts(year, known_at)
        assert sorted(recalled(owner, "parcel", k=20, **times)) == model.texts(2008, known_at)


UNRULY = st.tuples(
    st.sampled_from(
        [
            "add",
            "add",
            "supersede",
            "take key",
            "correct",
            "dismiss",
            "restore",
            "resolve",
            "delete",
        ]
    ),
    st.sampled_from(["Turin", "Lyon", "Oslo"]),
    st.sampled_from([*YEARS, 2999]),
    st.sampled_from(["city", None]),
    st.integers(0, 20),
)


@settings(
    max_examples=100,
    phases=["generate"],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(steps=st.lists(UNRULY, min_size=4, max_size=10))
def test_no_mix_of_writes_makes_a_fact_its_own_successor(owner, steps):
    collection = next(collections)
    place = Collection.objects.create(space_id=owner.caller.space.pk, name=collection)
    rows = Memory.objects.filter(collection=place).order_by("pk")
    for action, city, year, key, pick in steps:
        fact = {"text": f"I live in {city}", "at": str(year), "key": key, "collection": collection}
        uids = list(rows.values_list("uid", flat=True)) or ["none"]
        uid = uids[pick % len(uids)]
        tool, arguments = {
            "add": ("memory_add", fact),
            "supersede": ("memory_add", fact | {"supersedes": [uid]}),
            "take key": ("memory_update", {"id": uid, "key": "city"}),
            "correct": ("memory_correct", {"id": uid, "text": fact["text"]}),
            "dismiss": ("memory_dismiss", {"id": uid}),
            "restore": ("memory_dismiss", {"id": uid, "restore": True}),
            "resolve": (
                "memory_resolve",
                {"id": uid, "keep": ["earlier", "later", "both"][year % 3]},
            ),
            "delete": ("memory_delete", {"id": uid}),
        }[action]
        with suppress(Conflict, NotFound, InvalidArgument):
            owner.call(tool, **arguments)

        successors = dict(rows.values_list("pk", "successor_id"))
        for pk in successors:
            for _ in successors:
                pk = successors.get(pk)
            assert pk is None


@pytest.mark.parametrize("key", ["city", None])
def test_facts_end_in_the_same_state_whatever_order_they_arrive_in(owner, key):
    story = list(zip(["Turin", "Lyon", "Turin", "Turin"], YEARS, strict=False))

    for order in permutations(story):
        collection = next(collections)
        for city, year in order:
            owner.call(
                "memory_add", text=f"I live in {city}", at=str(year), key=key, collection=collection
            )

        for city, year in [*story, ("Turin", 2020)]:
            assert listed(owner, as_of=f"{year}-06", collection=collection) == [
                f"I live in {city}"
            ], order


@pytest.mark.django_db(transaction=True)
def test_racing_corrections_leave_one_current_version(owner):
    [uid] = add_all(owner, ["The gate code is 4471"])

    results = at_once(
        *[partial(owner.call, "memory_correct", id=uid, text=f"Code {n}") for n in range(8)]
    )

    assert sorted(type(result).__name__ for result in results) == ["Conflict"] * 7 + ["dict"]
    assert (len(listed(owner)), Memory.objects.count()) == (1, 2)
