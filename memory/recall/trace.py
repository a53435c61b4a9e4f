"""What each stage of a recall did, for `explain`."""

import time
from typing import NamedTuple

import numpy as np

from memory.reading.rows import rows_by
from memory.reading.scope import Scope
from memory.shapes import Stage
from memory.sql import array, fetch

_UIDS = f"SELECT m.id, m.uid FROM {rows_by('id', 'pks')} WHERE {{scope}}"


class _Step(NamedTuple):
    name: str
    seconds: float
    memories: np.ndarray | None


class Trace:
    def __init__(self) -> None:
        self._steps: list[_Step] = []
        self._last = time.perf_counter()

    def note(self, name: str, memories: np.ndarray | None = None) -> None:
        """End a stage, with the primary keys of its candidates, best first."""
        now = time.perf_counter()
        self._steps.append(_Step(name, now - self._last, memories))
        self._last = now

    def stages(self, scope: Scope) -> list[Stage]:
        """Candidates that the filters then dropped are neither named nor counted."""
        listed: list[list[int]] = [
            [] if step.memories is None else step.memories.tolist() for step in self._steps
        ]
        params = scope.params | {"pks": array({pk for pks in listed for pk in pks})}
        uids = dict(fetch(_UIDS.format(scope=scope.sql), params))
        stages = []
        for step, pks in zip(self._steps, listed, strict=True):
            shown = [uids[pk] for pk in dict.fromkeys(pks) if pk in uids]
            ms = round(step.seconds * 1000, 2)
            stages.append(Stage(name=step.name, ms=ms, count=len(shown), candidates=shown))
        return stages
