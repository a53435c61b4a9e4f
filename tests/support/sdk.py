"""The client, and the manual's examples, against the web application in this process."""

import re
from pathlib import Path

import playwright
import pytest

from fernery import Client

ROOT = Path(__file__).parents[2]
NODE = str(Path(playwright.__file__).with_name("driver") / "node")
"""A recent one, which every machine that runs the tests has."""


def examples(page, language="python"):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found
    return found


def run_examples(page, skip=0):
    """In order and as one program, whose variables it gives."""
    names = {"__name__": "__main__"}
    for example in examples(page)[skip:]:
        exec(compile(example, page, "exec"), names)
    return names


@pytest.fixture
def sdk(web_app, owner, monkeypatch):
    """The owner's, which is also what the environment names."""
    monkeypatch.setenv("FERNERY_URL", web_app.url)
    monkeypatch.setenv("FERNERY_API_KEY", owner.key)
    with Client() as client:
        yield client
