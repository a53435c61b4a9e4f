"""Set operations on short arrays, where numpy's own spend longer preparing than working."""

import numpy as np


def first_places(values: np.ndarray) -> np.ndarray:
    """Where each distinct value first stands, in order of value."""
    order = values.argsort(kind="stable")
    in_order = values[order]
    is_first = np.ones(len(values), bool)
    is_first[1:] = in_order[1:] != in_order[:-1]
    return order[is_first]


def look_up(values: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each value is in a sorted array, and if so where."""
    if not len(among):
        return np.zeros(values.shape, bool), np.zeros(values.shape, int)
    places = np.minimum(among.searchsorted(values), len(among) - 1)
    return among[places] == values, places
