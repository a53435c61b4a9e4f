"""However a large space's lists are read, a filter gives what reading everything gives."""

import pytest

from memory.recall import candidates, depths, postings, sieve, sketches
from tests.support.memory import add_all, recalled

pytestmark = pytest.mark.usefixtures("hashed")

SHORT = [f"Ferry timetable {n}" for n in range(420)]
LONG = [f"A ferry timetable was once pinned up in the old harbour office, {n}" for n in range(80)]
WANTED = "The winter ferry timetable was once pinned up in the old harbour office"


def test_each_way_of_filtering_fills_the_answer_and_finds_the_best(owner, monkeypatch):
    add_all(owner, SHORT[:380])
    add_all(owner, [*SHORT[380:], *LONG[:60]], tags=["some"])
    add_all(owner, [*LONG[60:], WANTED], tags=["some", "few"], source="office/" + "ü" * 1500)
    filters = [{"tags": ["some"]}, {"tags": ["few"]}, {"source": "office/" + "ü" * 1500}]
    whole = [set(recalled(owner, "ferry timetable", k=100, **each)) for each in filters]
    assert [len(each) for each in whole] == [100, 21, 21]

    monkeypatch.setattr(candidates, "SMALL_PASSAGES", 0)
    monkeypatch.setattr(depths, "POSTINGS_READ", 300)
    conditions, fetch = set(), sieve.Sieve.fetch

    def noting(self, query, params):
        conditions.add((query is postings._ALL, self.members is None))
        return fetch(self, query, params)

    monkeypatch.setattr(sieve.Sieve, "fetch", noting)
    for few in (25_000, 10):
        monkeypatch.setattr(depths, "FEW_MEMORIES", few)
        monkeypatch.setattr(depths, "SIFTED_FOR", 5)
        found = [set(recalled(owner, "ferry timetable", k=100, **each)) for each in filters]
        assert len(found[0]) == 100
        assert found[1:] == whole[1:]
        for each in filters:
            assert recalled(owner, "winter ferry timetable", **each)[0] == WANTED
    assert len(conditions) == 4, "Each list was read strictly, with and without the members."


def test_a_filter_that_nothing_passes_gives_nothing(owner, monkeypatch):
    add_all(owner, SHORT[:250])
    monkeypatch.setattr(candidates, "SMALL_PASSAGES", 0)
    monkeypatch.setattr(sketches, "by_meaning", lambda *_: pytest.fail("it searched"))

    assert recalled(owner, "ferry timetable", author="Nobody") == []


def test_a_long_question_reads_a_bounded_number_of_postings():
    assert depths.postings(10**6, 4) == 100_000
    assert depths.postings(10**9, 50) * 50 == depths.MOST_POSTINGS
