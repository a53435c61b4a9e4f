"""Small steps that every kind of model shares."""

import re

import numpy as np
from numpy.typing import NDArray

_SURROGATE = re.compile("[\ud800-\udfff]")


def unit(vector: NDArray[np.floating]) -> NDArray[np.float32]:
    return (vector / np.sqrt(vector @ vector)).astype(np.float32, copy=False)


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.exp(-np.logaddexp(0, -logits))


def well_formed(text: str) -> str:
    """The text, as long as before, without the lone surrogates that UTF-8 cannot hold."""
    return _SURROGATE.sub("\ufffd", text)
