import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from memory.embedding import ModelUnavailable, lazy


def test_many_threads_cause_one_load():
    load = Mock(side_effect=object)
    model = lazy.Lazy("m", load)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: model.get(), range(32)))) == 1
    assert load.call_count == 1


def test_a_failed_load_is_repeated_for_a_while_and_then_tried_again(monkeypatch):
    model = lazy.Lazy("m", Mock(side_effect=[OSError("the disk\nis full"), "loaded"]))
    for _ in range(2):
        with pytest.raises(ModelUnavailable, match="m is unavailable: the disk is full"):
            model.get()
    monkeypatch.setattr(lazy, "RETRY_SECONDS", 0)
    assert model.get() == "loaded"


def test_a_call_does_not_wait_out_another_threads_download(monkeypatch):
    monkeypatch.setattr(lazy, "PATIENCE_SECONDS", 0)
    started, finish = threading.Event(), threading.Event()
    model = lazy.Lazy("m", lambda: started.set() or finish.wait(30))
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(model.get)
        started.wait(30)
        with pytest.raises(ModelUnavailable, match="m is still loading"):
            model.get()
        finish.set()
    assert first.result() is True
