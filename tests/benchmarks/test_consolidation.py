from benchmarks.consolidation import check_costs, cost_tables, measure_cost
from benchmarks.systems.base import Found


class Crowding:
    """Finds everything, until a run puts ten derived memories first."""

    name = "crowding"

    def new_store(self, language):
        self.found = []

    def load(self, items):
        self.found += [item["external_id"] for item in items]

    def settle(self):
        pass

    def maintain(self):
        new = [] if None in self.found else [None] * 10
        self.found[:0] = new
        return {"made": {"fact": len(new)}, "changes": new}

    def search(self, query, k):
        return Found(self.found[:k], 0)


def test_derived_memories_that_crowd_out_evidence_miss_the_target(suites):
    cost = measure_cost(Crowding(), suites["locomo"])
    assert (cost.before, cost.after, cost.made) == (100, 0, {"fact": 10})
    assert [check.holds for check in check_costs({"locomo": cost})] == [False, True]
    assert "fact 10" in cost_tables({"locomo": cost})
