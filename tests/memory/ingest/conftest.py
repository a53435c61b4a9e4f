import pytest

from memory.ingest import batches
from memory.jobs import turn


@pytest.fixture
def small_steps(monkeypatch):
    """Batches of two records, and a job that looks for a cancellation after each."""
    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    advance = turn.Turn.advance

    def doubting(self, stage, share):
        self._in_doubt = True
        advance(self, stage, share)

    monkeypatch.setattr(turn.Turn, "advance", doubting)


@pytest.fixture
def on_step(monkeypatch, small_steps):
    """`on_step(stage, action, skip=n)` does something once, at a step of a running job."""

    def arrange(wanted, action, *, skip=0):
        advance, steps = turn.Turn.advance, iter(range(skip + 1))

        def watched(self, stage, share):
            if stage == wanted and next(steps, None) == skip:
                action()
            advance(self, stage, share)

        monkeypatch.setattr(turn.Turn, "advance", watched)

    return arrange
