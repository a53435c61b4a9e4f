from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from accounts.pages.keys import LIVES, KeyForm, capability_choices
from agents_app.models import Agent
from core.caller import CAPABILITIES, EVERYDAY_CAPABILITIES
from core.pages.fields import Line, Text

_SERVERS_WIDGET = forms.Textarea({"class": "code", "spellcheck": "false", "rows": 2})


class McpServers(Text):
    """One a line: a name, and after an equals sign its address or command."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join(" = ".join(filter(None, (s["name"], s.get("url")))) for s in value)

    def clean(self, value: Any) -> list[dict[str, str]]:
        lines = [line.strip() for line in super().clean(value).split("\n") if line.strip()]
        parts = [line.partition(" = ") for line in lines]
        return [{"name": name, "url": url} for name, _, url in parts]


class AgentForm(forms.Form):
    name = Line(required=True, widget=forms.TextInput({"autocomplete": "off"}))
    role = Text(required=False)
    capabilities = forms.MultipleChoiceField(
        initial=sorted(EVERYDAY_CAPABILITIES | {"agents"}),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )
    mcp_servers = McpServers(required=False, widget=_SERVERS_WIDGET)

    def __init__(self, data: Any, agent: Agent | None = None) -> None:
        initial = {name: getattr(agent, name) for name in self.base_fields} if agent else None
        super().__init__(data, initial=initial)
        # What it already has is shown even if no tool here needs it, or saving would drop it.
        shown = {*dict(capability_choices()), *(agent.capabilities if agent else ())} - {"manage"}
        _offer(self, "capabilities", [each for each in CAPABILITIES.items() if each[0] in shown])


class AgentKeyForm(KeyForm):
    def __init__(self, data: Any, agent: Agent) -> None:
        super().__init__(data, initial={"capabilities": agent.capabilities})
        _offer(self, "capabilities", [(name, CAPABILITIES[name]) for name in agent.capabilities])


class GrantForm(forms.Form):
    grantee = forms.ChoiceField()
    permission = forms.ChoiceField(choices=[("read", "Ask"), ("offer", "Offer memories to")])
    owner = forms.ChoiceField()
    collection = Line()
    days = forms.TypedChoiceField(choices=LIVES, coerce=int, required=False, empty_value=None)

    def __init__(self, data: Any, agents: list[Agent], initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        for name in ("grantee", "owner"):
            _offer(self, name, [("", "Choose an agent"), *((a.uid, a.name) for a in agents)])


def expiry(days: int | None) -> datetime | None:
    return timezone.now() + timedelta(days=days) if days else None


def _offer(form: forms.Form, name: str, choices: list[tuple[str, str]]) -> None:
    field: Any = form.fields[name]
    field.choices = choices
