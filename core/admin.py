"""Bases for every app's admin. Rows are changed by services, so the admin mostly reads."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import connection, models, transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.functional import cached_property

from core import limits
from core.opening import holds_free_text, open_rows

COUNTED_EXACTLY = 10_000

_FILTER_ENDING = re.compile(r"(__id)?__(exact|isnull|isempty|gte|lt)$")


class EstimatingPaginator(Paginator):
    """Stops counting early. Beyond that, a whole table is estimated and a filtered one cut off."""

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        counted = rows.order_by()[:COUNTED_EXACTLY].count()
        if counted < COUNTED_EXACTLY or rows.query.has_filters():
            return counted
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT reltuples::bigint FROM pg_class WHERE oid = %s::regclass",
                [rows.model._meta.db_table],
            )
            return max(counted, cursor.fetchone()[0])


class DiscreetAdmin(admin.ModelAdmin):
    """Hides users' text until it is opened with a reason, which its owner is shown.

    Every text or JSON column is hidden unless `plain_fields` says that only the server writes it,
    or that it is published. `private_fields` hides a `CharField` too. `secret_fields` and hashes
    of text are never shown.
    """

    plain_fields: Sequence[str] = ()
    private_fields: Sequence[str] = ()
    secret_fields: Sequence[str] = ()

    change_form_template = "admin/guarded_form.html"

    @cached_property
    def hidden_fields(self) -> list[str]:
        return [
            field.name
            for field in self.opts.concrete_fields
            if field.name in self.private_fields
            or (
                holds_free_text(field)
                and field.name not in (*self.plain_fields, *self.secret_fields)
            )
        ]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        # A `UUIDField` here is a hash of some text, against which a guess could be checked.
        return [
            field.name
            for field in self.opts.concrete_fields
            if field.name not in (*self.secret_fields, *self.hidden_fields)
            and not isinstance(field, models.BinaryField | models.UUIDField)
        ]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django takes `?text__startswith=` on any column, which would spell a text out."""
        offered = [
            each[0] if isinstance(each, tuple) else getattr(each, "parameter_name", each)
            for each in self.list_filter
        ]
        links = [field.name for field in self.opts.concrete_fields if field.is_relation]
        return _FILTER_ENDING.sub("", lookup) in (*offered, *links)

    def has_operate_permission(self, request: HttpRequest) -> bool:
        """Django's permission to change, whether or not any column can be edited."""
        return admin.ModelAdmin.has_change_permission(self, request)

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions: dict[str, Any] = super().get_actions(request)
        if self.hidden_fields and self.has_operate_permission(request):
            actions["open_text"] = self.get_action("open_text")
        return actions

    @admin.action(description="Open the hidden text, and tell its owners")
    def open_text(self, request: HttpRequest, chosen: models.QuerySet[Any]) -> HttpResponse | None:
        rows = list(chosen[: limits.OPENED_ROWS + 1])
        if len(rows) > limits.OPENED_ROWS:
            self.message_user(request, f"Open {limits.OPENED_ROWS} at most.", messages.ERROR)
            return None
        return open_rows(self, request, rows, self.hidden_fields)

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_open"
        view = self.admin_site.admin_view(self._open_view)
        own = [path("<path:object_id>/open/", view, name=name)] if self.hidden_fields else []
        return [*own, *super().get_urls()]

    def _open_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        if not self.has_operate_permission(request):
            raise PermissionDenied
        if (row := self.get_object(request, unquote(object_id))) is None:
            raise Http404
        return open_rows(self, request, [row], self.hidden_fields)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> HttpResponse:
        if options.get("obj"):
            context["hidden_text"] = [name.replace("_", " ") for name in self.hidden_fields]
            context["may_open"] = self.has_operate_permission(request)
        return super().render_change_form(request, context, *args, **options)


class ViewAdmin(DiscreetAdmin):
    """Changes only `editable_fields`."""

    editable_fields: Sequence[str] = ()
    deletable = False

    paginator = EstimatingPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    ordering = ["-pk"]
    sortable_by = ()

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [name for name in self.get_fields(request, obj) if name not in self.editable_fields]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # The other columns may have changed since they were read.
        obj.save(update_fields=form.changed_data)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.editable_fields) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.deletable and super().has_delete_permission(request, obj)


class ErasingAdmin(admin.ModelAdmin):
    """Deletes through a service, and says what will go without loading all of it."""

    deletable = True

    def erase(self, obj: Any) -> None:
        raise NotImplementedError

    def goes_with(self, obj: Any) -> str:
        raise NotImplementedError

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.erase(obj)

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: models.QuerySet[Any]) -> None:
        for obj in queryset:
            self.erase(obj)

    def get_deleted_objects(
        self, objs: Iterable[Any], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        chosen = list(objs)
        protectors = [
            f"{link.related_model._meta.verbose_name}: {row}".capitalize()
            for link in self.opts.related_objects
            if link.on_delete is models.PROTECT
            for row in link.related_model._default_manager.filter(
                **{f"{link.field.name}__in": chosen}
            )
        ]
        lines = [f"{obj}, with {self.goes_with(obj)}" for obj in chosen]
        return lines, {str(self.opts.verbose_name_plural): len(chosen)}, set(), protectors
