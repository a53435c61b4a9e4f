import inspect
import io
from pathlib import Path

from django.core.management import call_command

from core import limits, registry
from fernery import AsyncClient, Client

DOCS = Path(__file__).parents[2] / "docs"


def test_the_tool_reference_is_current():
    fresh = io.StringIO()
    call_command("tool_reference", stdout=fresh)
    assert (DOCS / "tools.md").read_text() == fresh.getvalue(), (
        "Run: fernery manage tool_reference > docs/tools.md"
    )


def test_the_clients_have_every_tool_as_it_now_is():
    call_command("generate_clients", check=True)
    for tool in registry.all_tools():
        name = tool.name.removeprefix("memory_").replace("import", "import_")
        assert tool.description[:20] in " ".join(getattr(Client, name).__doc__.split())
        assert inspect.iscoroutinefunction(getattr(AsyncClient, name))


def test_the_manual_states_every_limit():
    section = (DOCS / "api.md").read_text().partition("## Limits")[2]
    for name, value in vars(limits).items():
        if name.isupper():
            assert f" {value:,} " in section, name
