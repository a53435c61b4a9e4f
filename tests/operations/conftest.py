import io
import json
import logging
from dataclasses import replace

import pytest

from accounts.models import User
from core import registry
from operations import counting, logs, problems, rates, store
from operations.use import noting


@pytest.fixture(autouse=True)
def _nothing_counted():
    for counted in (problems, counting.tally, rates.tally, noting.tally):
        counted.forget()
    for name in store.client().scan_iter(store.key("*")):
        store.client().delete(name)


@pytest.fixture
def staff(client, db):
    client.force_login(User.objects.create_superuser("root@example.com"))
    return client


@pytest.fixture
def break_tool(monkeypatch):
    def put(name, function):
        tool = replace(registry.get_tool(name), function=function)
        monkeypatch.setitem(registry._tools, name, tool)

    return put


class Log:
    def __init__(self):
        self.plain, self.json = io.StringIO(), io.StringIO()

    @property
    def text(self):
        return self.plain.getvalue() + self.json.getvalue()

    def lines(self, **having):
        found = map(json.loads, self.json.getvalue().splitlines())
        return [line for line in found if having.items() <= line.items()]


@pytest.fixture
def log(caplog):
    """All that is logged, down to debug, in both formats."""
    kept, root = Log(), logging.getLogger()
    handlers = [logging.StreamHandler(kept.plain), logging.StreamHandler(kept.json)]
    for handler, kind in zip(handlers, (logs.PlainFormatter, logs.JsonFormatter), strict=True):
        handler.setFormatter(kind())
        root.addHandler(handler)
    caplog.set_level(logging.DEBUG)
    yield kept
    for handler in handlers:
        root.removeHandler(handler)
