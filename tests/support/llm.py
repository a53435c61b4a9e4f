from collections import defaultdict

import pytest

from core.llm import transport
from tests.fakes.llm import FakeLanguageModel


@pytest.fixture
def llm(settings, monkeypatch):
    """A fake language model, configured as the server's. Retries do not wait."""
    monkeypatch.setattr(transport, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setattr(transport, "_quirks", defaultdict(set))
    with FakeLanguageModel(key="the-operators-own-key") as model:
        settings.LLM_URL, settings.LLM_KEY, settings.LLM_MODEL = model.url, model.key, "fake"
        yield model
