"""These only carry what was typed. The tools check it."""

from collections.abc import Iterable
from typing import Any

from django import forms

from core.pages.fields import Day, Line, Text
from orgs import directory
from orgs.reach import Standing


def _choices(form: forms.Form, name: str, choices: Iterable[tuple[str, str]]) -> None:
    field = form.fields[name]
    assert isinstance(field, forms.ChoiceField)
    field.choices = list(choices)


class AskForm(forms.Form):
    question = Text(widget=forms.Textarea(attrs={"rows": 2, "aria-label": "Your question"}))
    departments = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    scope = forms.ChoiceField(required=False)
    budget = forms.IntegerField(initial=20)
    days = forms.IntegerField(initial=7)

    def __init__(self, data: Any, standing: Standing) -> None:
        super().__init__(data)
        departments = [(each.uid, each.name) for each in directory.departments(standing)]
        _choices(self, "departments", departments)
        _choices(self, "scope", [("", "Everywhere"), *departments])
        self.has_departments = bool(departments)


class ClaimForm(forms.Form):
    text = Text(required=False)
    to = forms.ChoiceField()
    due_at = Day(required=False)
    answerable = forms.BooleanField(required=False)

    def __init__(self, data: Any, standing: Standing, *, to: str) -> None:
        super().__init__(data, initial={"to": to})
        _choices(self, "to", ((place.uid, place.name) for place in standing.places))


class VerifyForm(forms.Form):
    question = Line(required=True)
    verifier = forms.ChoiceField()

    def __init__(self, data: Any, verifiers: Iterable[tuple[str, str]]) -> None:
        super().__init__(data)
        _choices(self, "verifier", verifiers)
