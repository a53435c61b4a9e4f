"""Bases for every app's admin. Rows are changed by services, so the admin mostly reads."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db import connection, models, transaction
from django.http import HttpRequest
from django.utils.functional import cached_property

COUNTED_EXACTLY = 10_000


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


class ViewAdmin(admin.ModelAdmin):
    """Shows every field but the binary and `secret_fields`; changes only `editable_fields`."""

    editable_fields: Sequence[str] = ()
    secret_fields: Sequence[str] = ()
    deletable = False

    paginator = EstimatingPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    ordering = ["-pk"]
    sortable_by = ()

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [
            field.name
            for field in self.opts.concrete_fields
            if field.name not in self.secret_fields and not isinstance(field, models.BinaryField)
        ]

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
