import pytest

from core import hooks
from tests.support.connectors import App


@pytest.fixture(autouse=True)
def _own_counts(settings, request):
    settings.EMBEDDER = "hash"
    local = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
    settings.CACHES = {"default": local | {"LOCATION": request.node.nodeid}}


@pytest.fixture
def app(owner):
    return App(owner)


@pytest.fixture
def audited(owner, monkeypatch):
    """What was sent to the audit log, as (action, actor)."""
    events, hook = [], hooks.Hook()
    hook.register(lambda event: events.append((event.action, event.actor)))
    monkeypatch.setattr(hooks, "audited", hook)
    return events
