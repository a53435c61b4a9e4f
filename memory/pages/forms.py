"""Each form turns what was typed into a tool's arguments. The tool judges them."""

import heapq
from datetime import UTC, date, datetime, time
from typing import Any

from django import forms
from django.http import QueryDict

from core.caller import Caller
from core.pages.fields import Day, JsonObject, Line, Moment, Tags, Text
from memory.models import Evidence, Hidden, MemoryType, Status
from memory.pages.owners import space_choices
from memory.retention import LONGEST_DAYS

COLLECTIONS_OFFERED = 200
_NOT_CURRENT = [(each.value, each.label) for each in (*Status, *Hidden) if each != Status.CURRENT]


def largest(collections: dict[str, int], count: int = COLLECTIONS_OFFERED) -> list[str]:
    return heapq.nsmallest(count, collections, key=lambda name: (-collections[name], name))


def _end_of(day: date) -> str:
    return datetime.combine(day, time.max, UTC).isoformat()


class AddForm(forms.Form):
    text = Text(widget=forms.Textarea({"aria-label": "A new memory", "rows": 2}))
    type = forms.ChoiceField(choices=MemoryType.choices)
    collection = Line(widget=forms.TextInput({"list": "collections", "autocomplete": "off"}))
    tags = Tags()

    def arguments(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}


class Filters(forms.Form):
    space = Line(widget=forms.Select)
    type = forms.ChoiceField(choices=[("", "Any"), *MemoryType.choices], required=False)
    collection = Line(widget=forms.Select)
    author = Line()
    tags = Tags()
    since = Day(label="From", required=False)
    until = Day(label="To", required=False)
    as_of = Day(required=False)
    known_at = Day(required=False)

    def offer(self, collections: dict[str, int], caller: Caller) -> None:
        names = {*largest(collections), self.data.get("collection", "")} - {""}
        choices = [(name, name) for name in sorted(names, key=str.casefold)]
        self.fields["collection"].widget.choices = [("", "All"), *choices]
        self.fields["space"].widget.choices = space_choices(caller)

    def filters(self) -> dict[str, Any]:
        given = self.cleaned_data
        filters = {
            "spaces": given["space"] and [given["space"]],
            "types": given["type"] and [given["type"]],
            **{name: given[name] for name in ("collection", "author", "tags")},
            **{name: given[name] and given[name].isoformat() for name in ("since", "until")},
            **{name: given[name] and _end_of(given[name]) for name in ("as_of", "known_at")},
        }
        return {name: value for name, value in filters.items() if value}


class SearchForm(Filters):
    q = Line(
        label="Search",
        widget=forms.SearchInput(
            {"aria-label": "Search", "autocomplete": "off", "data-search": True}
        ),
    )
    k = forms.IntegerField(required=False)
    nearest = forms.BooleanField(required=False)


class BrowseForm(Filters):
    status = forms.ChoiceField(
        choices=[("", "Current"), ("pinned", "Pinned"), *_NOT_CURRENT, ("all", "All")],
        required=False,
    )
    cursor = Line()

    def filters(self) -> dict[str, Any]:
        status = self.cleaned_data["status"]
        chosen = {"": {}, "pinned": {"pinned": True}}.get(status, {"status": status})
        return super().filters() | chosen


class EntityForm(forms.Form):
    entity = Line(widget=forms.SearchInput({"aria-label": "Entity", "autocomplete": "off"}))


class RetentionForm(forms.Form):
    corrected_days = forms.IntegerField(required=False, min_value=0, max_value=LONGEST_DAYS)
    history_days = forms.IntegerField(required=False, min_value=0, max_value=LONGEST_DAYS)

    def shortens(self) -> bool:
        return any(
            days is not None and (self.initial[name] is None or days < self.initial[name])
            for name, days in self.cleaned_data.items()
        )


class CorrectForm(forms.Form):
    text = Text()


class EditForm(forms.Form):
    """Sends only what the person changed, so it cannot undo what an agent changed meanwhile."""

    text = Text()
    title = Line()
    type = forms.ChoiceField(choices=MemoryType.choices)
    collection = Line(required=True)
    kind = Line()
    tags = Tags()
    author = Line()
    thread = Line()
    source = Line()
    page = forms.IntegerField(required=False)
    url = Line(label="URL")
    at = Moment(label="Said")
    valid_from = Moment()
    valid_until = Moment(required=False)
    verified_at = Moment(label="Verified", required=False)
    evidence = forms.ChoiceField(choices=Evidence.choices)
    importance = forms.FloatField(required=False)
    key = Line()
    external_id = Line()
    metadata = JsonObject(required=False)

    def __init__(self, data: QueryDict | None, *, memory: dict[str, Any]) -> None:
        super().__init__(data)
        for name, field in self.fields.items():
            value = memory[name]
            field.initial = (
                datetime.fromisoformat(value) if value and isinstance(field, Moment) else value
            )
            field.show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        return {
            name: value.isoformat() if isinstance(value, datetime) else value
            for name, value in changed.items()
        }
