"""Users' text in the admin: what counts as such, and the one way to read it, which they see."""

import json
from collections.abc import Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db import models, transaction
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from core import hooks, limits
from core.audit import audit

_LINKS_FOLLOWED = 4


class ReasonForm(forms.Form):
    reason = forms.CharField(min_length=limits.REASON_LEAST_CHARS, max_length=limits.REASON_CHARS)


def holds_free_text(field: Any) -> bool:
    """A `CharField` is a name or an id. What has no limit on its length may be anything."""
    if inner := getattr(field, "base_field", None):
        return holds_free_text(inner)
    return isinstance(field, models.TextField | models.JSONField) and not field.choices


def owners_of(row: models.Model) -> set[int]:
    """The accounts nearest to a row by its foreign keys, and those that answer for its space."""
    near = [row]
    for _ in range(_LINKS_FOLLOWED):
        if found := set(filter(None, map(_account, near))):
            return found
        near = [
            linked
            for each in near
            for field in each._meta.concrete_fields
            if field.is_relation and (linked := getattr(each, field.name))
        ]
    return set(filter(None, map(_account, near)))


def _account(row: models.Model) -> int | None:
    if row._meta.label == settings.AUTH_USER_MODEL:
        return int(row.pk)
    if row._meta.label != "memory.Space":
        return None
    if user := getattr(row, "user", None):
        return int(user.pk)
    return next(filter(None, (ask(row.pk) for ask in hooks.space_account)), None)


def open_rows(
    site: admin.ModelAdmin, request: HttpRequest, rows: Sequence[Any], names: Sequence[str]
) -> HttpResponse:
    """Asks for a reason. Given one, it tells the owners, and shows the text in that reply alone."""
    form = ReasonForm(request.POST if "reason" in request.POST else None)
    opened = []
    if form.is_valid():
        with transaction.atomic():
            opened = [_open(site, request, row, names, form.cleaned_data["reason"]) for row in rows]
    context = {
        "title": "Opened text" if opened else "Open hidden text",
        "opts": site.opts,
        "rows": rows,
        "form": form,
        "opened": opened,
    }
    return TemplateResponse(
        request, "admin/open_text.html", site.admin_site.each_context(request) | context
    )


def _open(
    site: admin.ModelAdmin, request: HttpRequest, row: Any, names: Sequence[str], reason: str
) -> tuple[Any, list[tuple[str, str]] | None]:
    """A row with nobody to tell stays shut."""
    if not (owners := owners_of(row)):
        return row, None
    subject = f"{str(site.opts.verbose_name).capitalize()} {getattr(row, 'uid', row.pk)}: {reason}"
    for owner in sorted(owners):
        audit("read.opened_by_an_operator", user_id=owner, subject=subject, actor="An operator")
    site.log_change(request, row, f"Opened its text: {reason}")
    values = ((name.replace("_", " "), getattr(row, name)) for name in names)
    return row, [(name, _written(value)) for name, value in values if value]


def _written(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, indent=2, ensure_ascii=False, default=str)
