from benchmarks.datasets import Corpus, Question, Suite
from benchmarks.multihop import METHODS, measure_multihop, multihop_table
from benchmarks.systems.fernery import Fernery
from tests.support.memory import work


class InProcess(Fernery):
    def __init__(self, person):
        self._call = lambda tool, arguments: (person.call(tool, **arguments), 0)

    def new_store(self, language):
        pass

    settle = maintain = staticmethod(work)


def test_every_method_is_scored_on_multi_hop_and_on_all_questions(owner, hashed):
    items = [{"external_id": name, "text": f"The {name} boat leaks."} for name in ("red", "blue")]
    questions = [
        Question("Which boats leak?", frozenset({"red", "blue"}), "multi-hop"),
        Question("Who sang?", frozenset({"red"}), "single-hop"),
    ]
    suite = Suite("talk", 10, [Corpus("boats", items, questions)])
    groups = measure_multihop(InProcess(owner), [suite])
    assert groups["talk, multi-hop"].found == {method: {10: 100, 20: 100} for method in METHODS}
    assert groups["talk, all"].found["gather"][10] == 50
    assert "talk, all (2)" in multihop_table(groups)
