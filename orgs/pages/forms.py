"""The forms of organisations. The services check what they carry."""

from typing import Any

from django import forms

from core.pages.fields import Line
from orgs import directory, tree
from orgs.models import Department, Role
from orgs.reach import Standing

Choices = list[tuple[str, str]]
ROLES = {
    "owner": "Also appoints owners, and can delete the organisation",
    "admin": "Manages people, departments and projects",
    "member": "Reads, shares and asks",
    "viewer": "Reads, and shares nothing",
}


def department_choices(standing: Standing, empty: str, *, omit: set[int] | None = None) -> Choices:
    rows = [each for each in directory.chart(standing) if each.department.pk not in (omit or ())]
    indented = [(b.department.uid, "\u2003" * b.depth + b.department.name) for b in rows]
    return [("", empty), *indented]


def optional(choices: Choices) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(choices=choices, required=False, empty_value=None)


def changes(form: forms.Form) -> dict[str, Any]:
    return {name: form.cleaned_data[name] for name in form.changed_data}


class NameForm(forms.Form):
    name = Line(required=True, widget=forms.TextInput({"autocomplete": "off"}))


class DepartmentForm(NameForm):
    answering = forms.ChoiceField(
        choices=Department.Answering.choices, initial="approval", widget=forms.RadioSelect
    )

    def __init__(self, standing: Standing, row: Department | None, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        parents = directory.parents(standing.organisation.pk)
        its_own = tree.beneath(parents, row.pk if row else None)
        self.fields["parent"] = optional(department_choices(standing, "The top", omit=its_own))


class RemovalForm(forms.Form):
    kept_for = forms.ChoiceField(
        choices=[("readers", "Those who read it now"), ("nobody", "Nobody, for now")],
        required=False,
    )

    def __init__(self, standing: Standing, row: Department, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        others = department_choices(standing, "No department", omit={row.pk})
        self.fields["people_to"] = optional(others)


class ProjectForm(NameForm):
    def __init__(self, standing: Standing, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        self.fields["members"] = forms.MultipleChoiceField(
            choices=[(each.uid, each.user.email) for each in directory.members(standing)],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )


class SeatForm(forms.Form):
    def __init__(self, standing: Standing, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        held = self.initial.get("role")
        roles = [role for role in ROLES if role != Role.OWNER or standing.owns or role == held]
        self.fields["role"] = forms.ChoiceField(
            choices=[(role, ROLES[role]) for role in roles], widget=forms.RadioSelect
        )
        self.fields["department"] = optional(department_choices(standing, "No department"))


class InvitationForm(SeatForm):
    email = Line(required=True, widget=forms.EmailInput({"autocomplete": "off"}))
