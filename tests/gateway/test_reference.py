import io
from pathlib import Path

from django.core.management import call_command

from core import limits

DOCS = Path(__file__).parents[2] / "docs"


def test_the_tool_reference_is_current():
    fresh = io.StringIO()
    call_command("tool_reference", stdout=fresh)
    assert (DOCS / "tools.md").read_text() == fresh.getvalue(), (
        "Run: fernery manage tool_reference > docs/tools.md"
    )


def test_the_manual_states_every_limit():
    section = (DOCS / "api.md").read_text().partition("## Limits")[2]
    for name, value in vars(limits).items():
        if name.isupper():
            assert f"| {value:,} " in section, name
