import numpy as np
import pytest

from memory.graph import diagnostics
from memory.index.whole import unit
from tests.support.graph import confined
from tests.support.memory import add_all, work

pytestmark = pytest.mark.usefixtures("hashed")

TOLD = "The morning ferry to the outer islands leaves from the north pier of the old harbour"


def diagnosed(person):
    return person.call("memory_stats")["diagnostics"]


def test_the_figures_are_as_defined_before_and_after_linking(owner):
    add_all(owner, [TOLD, TOLD + " daily", "Tea grows on hills", "Pip chases kites"])
    before = diagnosed(owner)
    work()

    found = diagnosed(owner)

    assert found["redundancy"] == pytest.approx(1 / 6, abs=1e-5)
    novelties = [node["novelty"] for node in owner.call("memory_graph")["nodes"]]
    assert found["novelty"] == pytest.approx(np.mean(novelties)) == before["novelty"]
    shares = np.array([count for count in found["histogram"] if count]) / 6
    assert found["entropy"] == pytest.approx(-shares @ np.log(shares) / np.log(20), abs=1e-5)
    expected = 0.5 * found["novelty"] + 0.3 * 5 / 6 + 0.2 * found["entropy"]
    assert found["pressure"] == pytest.approx(expected, abs=1e-5)


def test_the_sample_is_bounded_steady_and_of_what_the_caller_sees(owner, monkeypatch):
    monkeypatch.setattr(diagnostics, "SAMPLE", 12)
    assert diagnosed(owner)["sampled"] == 0
    add_all(owner, [f"Room {n} has a projector" for n in range(40)])
    add_all(owner, ["Alone"], collection="home")

    assert diagnosed(owner) == diagnosed(owner)
    assert (diagnosed(owner)["sampled"], diagnosed(owner)["redundancy"]) == (12, 0)
    assert diagnosed(confined(owner, "home"))["sampled"] == 1


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_points_on_a_sphere_have_its_dimension(dimension):
    points = unit(np.random.default_rng(0).normal(size=(256, dimension + 1)))
    cosines = (points @ points.T)[np.triu_indices(256, 1)]

    assert diagnostics.correlation_dimension(cosines) == pytest.approx(dimension, rel=0.2)
