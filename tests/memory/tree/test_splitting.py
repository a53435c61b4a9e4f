import numpy as np
import pytest

from memory.index.whole import unit
from memory.tree.splitting import FEWEST, MOST, split


def clumps(sizes, spread, seed=0):
    chance = np.random.default_rng(seed)
    centres = unit(chance.normal(size=(len(sizes), 32))).repeat(sizes, axis=0)
    return unit(centres + spread * chance.normal(size=centres.shape)).astype(np.float32)


@pytest.mark.parametrize("count", [3, 5, 9])
def test_clear_groups_are_found_whole(count):
    groups = split(clumps([40] * count, 0.05))
    assert (
        sorted(rows.tolist() for rows in groups) == np.arange(40 * count).reshape(-1, 40).tolist()
    )


@pytest.mark.parametrize("seed", range(60))
def test_any_vectors_give_a_few_groups_none_tiny_or_dominant(seed):
    chance = np.random.default_rng(seed)
    sizes = [chance.integers(13, 200), *chance.integers(1, 6, chance.integers(14))]
    vectors = clumps(sizes, chance.choice([0, 1e-4, 0.05, 1]), seed) * (seed > 0)
    groups = split(vectors)
    assert FEWEST <= len(groups) <= MOST
    assert sorted(np.concatenate(groups)) == list(range(len(vectors)))
    assert all(FEWEST <= len(rows) <= 0.75 * len(vectors) for rows in groups)
