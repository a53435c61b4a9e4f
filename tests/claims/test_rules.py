"""The pure rules, against brute force."""

import random
from itertools import chain, combinations, permutations

import pytest

from orgs.claims import entities, wording
from orgs.claims.chaining import Piece, bridges, chains
from orgs.lineage import support
from orgs.lineage.support import Place, Statement

PLACES = [Place(), Place(1), Place(2), Place(3, 1), Place(4, 1), Place(5, 2), Place(6, 3)]


def statements(rng, most=6):
    return [
        Statement(
            number,
            rng.choice("abcdefg"),
            rng.choice(PLACES),
            frozenset(rng.sample("xyz", rng.choice([0, 0, 1, 2]))),
        )
        for number in range(rng.randint(0, most))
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


def worth(given):
    return support.support(support.count(given))


def are_independent(some):
    pairs = combinations(some, 2)
    return not any(a.witness == b.witness or a.documents & b.documents for a, b in pairs)


def test_support_is_the_rule_for_the_best_independent_statements_in_any_order():
    rng = random.Random(1)
    for _ in range(150):
        given = statements(rng)
        subsets = chain(*(combinations(given, size) for size in range(len(given) + 1)))
        best = max(in_order([s.place for s in some]) for some in subsets if are_independent(some))
        roots = support.count(rng.sample(given, len(given)))
        assert {in_order(order) for order in permutations(r.place for r in roots)} == {best}
        assert support.support(roots) == best
        assert sorted(chain(*(root.statements for root in roots))) == given


def test_taking_a_statement_back_never_raises_support():
    rng = random.Random(6)
    for _ in range(40):
        given = statements(rng, most=12)
        while given:
            before = worth(given)
            given.remove(rng.choice(given))
            assert worth(given) <= before


def test_all_that_one_person_says_is_worth_one_root_at_most():
    rng = random.Random(2)
    for _ in range(60):
        given = [each for each in statements(rng) if each.witness != "a"]
        flood = [
            Statement(99 + n, "a", rng.choice(PLACES), frozenset(rng.sample("xyzpq", n % 3)))
            for n in range(8)
        ]
        assert worth(given) <= worth([*given, *flood]) <= round(worth(given) + 1, 1)
        again = [each._replace(number=each.number + 50) for each in given]
        assert worth([*given, *again]) == worth(given)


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
    for _ in range(100):
        given = [
            each._replace(place=PLACES[ord(each.witness) % 7], documents=frozenset())
            for each in statements(rng)
        ]
        people = [(name, PLACES[ord(name) % 7]) for name in "abcdefgh"]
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


@pytest.mark.parametrize(
    ("name", "text", "is_in"),
    [
        ("Müller Präzision GmbH", "Muller Prazision’s factory is closed.", True),
        ("FS-220", "We buy the fs220 and the FS 300.", True),
        ("Data Dog", "DataDog raised its prices.", True),
        ("McDonald's", "McDonald is late.", True),
        ("Voltaic", "voltaic is insolvent", True),
        ("K7", "The K70 is new.", False),
        ("C++", "It is written in C.", False),
        ("US", "Call us.", False),
        ("Trust", "We trust them.", False),
        ("-", "A - B", False),
    ],
)
def test_a_name_is_found_however_it_is_spelt(name, text, is_in):
    assert entities.is_in(name, text) is is_in


@pytest.mark.parametrize(
    ("question", "is_refused"),
    [
        ("Is it on 14 March?", True),
        ("The launch is in March, right?", True),
        ("When is it? I have the 14th, 14 March.", True),
        ("When is the K7 launch?", False),
        ("Do you know when the launch is?", False),
        ("Which launch is on 14 March?", False),
    ],
)
def test_a_question_may_not_suggest_its_answer(question, is_refused):
    assert wording.gives_away(question, "The K7 launch is on 14 March.") is is_refused


def test_links_are_removed_with_or_without_a_scheme():
    bare = ["docs.example.com/d/1x?k=2", "example.co.uk/plan", "192.0.2.7:8080/a", "localhost/a"]
    for link in (*bare, "mailto:a@example.com", r"\\files\deals\a.xls"):
        assert wording.without_links(f"See {link}.") == "See [link]."
    plain = "Node.js/Deno, ASP.NET/C# and example.com do 5 km/h and 9 sq.ft/day."
    assert wording.without_links(plain) == plain
