"""The pure rules, against brute force."""

import random
from itertools import chain, combinations, permutations

import pytest

from orgs.claims import wording
from orgs.claims.chaining import Piece, bridges, chains
from orgs.lineage import support
from orgs.lineage.support import Place, Statement

PLACES = [Place(), Place(1), Place(2), Place(3, 1), Place(4, 1), Place(5, 2), Place(6, 3)]


def statements(rng):
    return [
        Statement(
            number,
            rng.choice("abcdefg"),
            rng.choice(PLACES),
            frozenset(rng.sample("xyz", rng.choice([0, 0, 0, 1]))),
        )
        for number in range(rng.randint(0, 6))
    ]


def components(items, joined):
    groups = []
    for item in items:
        near = [group for group in groups if any(joined(item, other) for other in group)]
        groups = [g for g in groups if g not in near] + [[item, *chain(*near)]]
    return groups


def in_order(places):
    """The rule as the manual words it."""
    total = 0
    for at, (department, parent) in enumerate(places):
        if department and any(department == other.department for other in places[:at]):
            total += 5
        elif parent and any(parent == other.parent for other in places[:at]):
            total += 8
        else:
            total += 10
    return total / 10


def test_support_is_the_rule_in_any_order():
    rng = random.Random(1)
    for _ in range(300):
        given = statements(rng)
        groups = components(given, lambda a, b: a.witness == b.witness or a.documents & b.documents)
        places = [min(group).place for group in groups]
        counted = support.support(support.count(rng.sample(given, len(given))))
        assert {in_order(order) for order in permutations(places)} == {counted}


def test_someone_already_heard_never_raises_support_by_their_own_word():
    rng = random.Random(2)
    for _ in range(300):
        given = statements(rng)
        before = support.support(support.count(given))
        for each in given:
            again = Statement(99, each.witness, rng.choice(PLACES), frozenset({"new"}))
            assert support.support(support.count([*given, again])) == before


def test_the_worst_losses_are_those_found_by_trying_all():
    rng = random.Random(3)
    for _ in range(200):
        places = rng.choices(PLACES, k=rng.randint(0, 8))
        kept = reversed(range(len(places)))
        expected = [min(map(in_order, combinations(places, size))) for size in kept]
        assert support.after_losing(places) == expected
        assert all(a > b for a, b in zip([in_order(places), *expected], expected, strict=False))


def test_a_verifiers_gain_is_what_their_word_would_add():
    rng = random.Random(4)
    for _ in range(200):
        given = statements(rng)
        people = [(name, rng.choice(PLACES)) for name in "abcdefgh"]
        gains, before = support.gains(support.count(given), people), support.count(given)
        for name, place in people:
            after = support.count([*given, Statement(99, name, place)])
            gain = support.support(after) - support.support(before)
            assert gains.get(name, 0) == pytest.approx(gain)


def test_chains_are_the_joined_sets_with_several_holders():
    rng = random.Random(5)
    for _ in range(300):
        pieces = [
            Piece(str(n), rng.choice("ABC"), frozenset(rng.sample("pqrstuvw", rng.randint(0, 2))))
            for n in range(rng.randint(0, 8))
        ]
        groups = components(pieces, lambda a, b: a.entities & b.entities)
        expected = {frozenset(g) for g in groups if len({piece.holder for piece in g}) > 1}
        found = chains(pieces)
        assert {frozenset(step.piece for step in steps) for steps in found} == expected
        for steps in found:
            for at, step in enumerate(steps[1:], 1):
                earlier = {each.piece.id: each.piece for each in steps[:at]}
                assert step.via in step.piece.entities & earlier[step.after].entities
        pairs = [(a, b) for a, b in combinations(pieces, 2) if a.holder != b.holder]
        assert set(bridges(pieces)) == {e for a, b in pairs for e in a.entities & b.entities}


@pytest.mark.parametrize(
    ("claim", "question", "answer", "verdict"),
    [
        (
            "The launch is on 14 March.",
            "When is the launch?",
            "the launch is on 14 march",
            "agrees",
        ),
        ("The launch is on 14 March.", "When is the launch?", "14 March", "agrees"),
        ("The launch is on 14 March.", "When is the launch?", "March", "unsure"),
        ("The launch is on 14 March.", "When is the launch?", "Not on 14 March", "unsure"),
        ("The launch is on 14 March.", "When is it?", "The launch is on 21 March.", "disagrees"),
        ("The launch is before 14 March.", "When is the launch?", "14 March", "unsure"),
        ("Dana leads Heron.", "Who leads Heron?", "Dana", "agrees"),
        ("Dana leads Heron.", "Who leads Heron?", "Dana does not lead Heron.", "disagrees"),
        ("Dana does not lead Heron.", "Who does lead Heron?", "Dana", "unsure"),
        ("Acme bought Zenith.", "Who bought Zenith?", "Zenith bought Acme", "unsure"),
        ("The fee is $40.", "What is the fee?", "£40", "unsure"),
        ("The fee is 4.5 euros.", "What is the fee?", "45 euros", "unsure"),
        ("The fee is 40.", "What is the fee?", "?", "unsure"),
    ],
)
def test_an_answer_agrees_only_when_that_is_plain(claim, question, answer, verdict):
    assert wording.judge(claim, question, answer) == verdict
