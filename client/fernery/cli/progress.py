"""Progress bars on stderr, drawn only on a terminal."""

import sys
import threading
from typing import Self

from fernery.cli.output import plain


class Bars:
    """One for each piece of work in flight, under one for all of it. Threads may share it."""

    def __init__(self, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn
        from rich.table import Column

        name = Column(max_width=40, no_wrap=True)
        self._progress = Progress(
            TextColumn("{task.description}", markup=False, table_column=name),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[stage]}", markup=False, style="dim"),
            console=Console(stderr=True, soft_wrap=True),
            disable=not sys.stderr.isatty(),
            transient=True,
            # Results that are piped somewhere must still arrive there.
            redirect_stdout=sys.stdout.isatty(),
        )
        self._all = self._progress.add_task("All", total=total, visible=total > 1, stage="")
        self._bars: dict[str, TaskID] = {}
        self._total, self._ended = total, 0
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()

    def show(self, place: str, stage: str, share: float) -> None:
        with self._lock:
            if place not in self._bars:
                name = plain(place.rstrip("/").rpartition("/")[2])
                self._bars[place] = self._progress.add_task(name, total=1, stage="")
            self._progress.update(self._bars[place], completed=share, stage=plain(stage))

    def end(self, place: str) -> None:
        with self._lock:
            if place in self._bars:
                self._progress.remove_task(self._bars.pop(place))
            self._ended += 1
            self._progress.update(self._all, advance=1, stage=f"{self._ended:,} of {self._total:,}")
