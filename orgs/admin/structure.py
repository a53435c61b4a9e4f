"""Staff can repair a tree or its owners here, under the same lock and rules as members."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest

from core.admin import ErasingAdmin, ViewAdmin
from core.errors import FerneryError, InvalidArgument
from orgs.activity import log
from orgs.models import (
    Activity,
    Assignment,
    Department,
    Invitation,
    Mailing,
    Membership,
    Organisation,
    Project,
    Role,
    Share,
)
from orgs.services.assigning import agents_following
from orgs.services.departments import check_name, check_parent
from orgs.services.locking import lock
from orgs.services.members import check_not_last_owner, ensure_owner, is_last_owner
from orgs.services.organisations import erase_organisation


class LockingForm(forms.ModelForm):
    """The admin validates and saves in one transaction, so the lock lasts until the save."""

    def check(self, given: dict[str, Any]) -> None:
        raise NotImplementedError

    def clean(self) -> dict[str, Any]:
        lock([self.instance.organisation_id])
        try:
            self.check(self.cleaned_data)
        except FerneryError as error:
            raise forms.ValidationError(error.message) from None
        return self.cleaned_data


class DepartmentForm(LockingForm):
    def check(self, given: dict[str, Any]) -> None:
        others = self.instance.organisation.departments.exclude(pk=self.instance.pk)
        check_name(others, given.get("name", ""))
        check_parent(self.instance, given.get("parent"))


class MembershipForm(LockingForm):
    def check(self, given: dict[str, Any]) -> None:
        seat = given.get("department")
        if seat and seat.organisation_id != self.instance.organisation_id:
            raise InvalidArgument("That department belongs to another organisation.")
        if "role" in self.changed_data and given.get("role") != Role.OWNER:
            for stored in Membership.objects.filter(pk=self.instance.pk):
                check_not_last_owner(stored)


@admin.register(Organisation)
class OrganisationAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["name", "uid", "created_at"]
    search_fields = ["name", "uid__exact"]
    editable_fields = ["name"]

    def goes_with(self, obj: Organisation) -> str:
        parts = f"{obj.departments.count():,} department(s), {obj.projects.count():,} project(s)"
        return f"{parts} and all that was shared in it"

    def erase(self, obj: Organisation) -> None:
        erase_organisation(obj)


@admin.register(Department)
class DepartmentAdmin(ViewAdmin):
    form = DepartmentForm
    list_display = ["name", "organisation", "parent", "answering"]
    list_select_related = ["organisation", "parent"]
    search_fields = ["name", "uid__exact", "organisation__name"]
    editable_fields = ["name", "parent"]
    raw_id_fields = ["parent"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        with agents_following(obj.organisation):
            super().save_model(request, obj, form, change)
        if form.changed_data:
            log(obj.organisation, None, "department_changed", f"The server's staff changed {obj}")


@admin.register(Project)
class ProjectAdmin(ViewAdmin):
    list_display = ["name", "organisation", "created_at"]
    list_select_related = ["organisation"]
    search_fields = ["name", "uid__exact", "organisation__name"]


@admin.register(Membership)
class MembershipAdmin(ErasingAdmin, ViewAdmin):
    form = MembershipForm
    list_display = ["user", "organisation", "role", "department"]
    list_select_related = ["user", "organisation", "department"]
    search_fields = ["user__email", "organisation__name"]
    editable_fields = ["role", "department"]
    raw_id_fields = ["department"]
    radio_fields = {"role": admin.HORIZONTAL}

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        with agents_following(obj.organisation):
            super().save_model(request, obj, form, change)
        if form.changed_data:
            verb = f"The server's staff changed the {' and '.join(form.changed_data)} of"
            log(obj.organisation, None, "member_moved", verb, subject=obj.user)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        chosen = list(objs)
        lines, counts, lacking, _ = super().get_deleted_objects(chosen, request)
        staying = Membership.objects.filter(role=Role.OWNER).exclude(pk__in=[m.pk for m in chosen])
        last = [
            f"The last owner of {each.organisation}: {each.user}"
            for each in chosen
            if is_last_owner(each) or not staying.filter(organisation=each.organisation).exists()
        ]
        return lines, counts, lacking, last

    def goes_with(self, obj: Membership) -> str:
        return f"the place of {obj.user} and their agents in {obj.organisation}"

    @transaction.atomic
    def erase(self, obj: Membership) -> None:
        lock([obj.organisation_id])
        log(
            obj.organisation, None, "member_removed", "The server's staff removed", subject=obj.user
        )
        Membership.objects.filter(pk=obj.pk).delete()
        # Another owner may have left since the page checked.
        ensure_owner(obj.organisation_id)


@admin.register(Assignment)
class AssignmentAdmin(ViewAdmin):
    list_display = ["agent", "department"]
    list_select_related = ["agent", "department"]
    search_fields = ["agent__name", "membership__user__email"]
    deletable = True


@admin.register(Invitation)
class InvitationAdmin(ViewAdmin):
    list_display = ["email", "organisation", "role", "expires_at"]
    list_select_related = ["organisation"]
    search_fields = ["email", "organisation__name"]
    secret_fields = ["shown_digest", "mailed_digest"]
    deletable = True


@admin.register(Mailing)
class MailingAdmin(ViewAdmin):
    list_display = ["user", "at"]
    list_select_related = ["user"]
    search_fields = ["user__email"]
    deletable = True


@admin.register(Share)
class ShareAdmin(ViewAdmin):
    list_display = ["uid", "organisation", "user", "answerable", "outdated", "created_at"]
    list_select_related = ["organisation", "user"]
    search_fields = ["uid__exact", "user__email", "memory__uid__exact"]


@admin.register(Activity)
class ActivityAdmin(ViewAdmin):
    list_display = ["at", "organisation", "user", "action"]
    list_select_related = ["organisation", "user"]
    search_fields = ["organisation__name", "user__email", "action__exact"]
    plain_fields = ["action", "subject_kind"]
