from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from accounts.models import User
from billing import plans
from billing.models import Plan
from billing.tasks import RECONCILE
from core.admin import ViewAdmin
from memory.chores import wake_worker
from orgs.models import Organisation


@admin.action(description="Change plan", permissions=["change"])
def change_plan(
    model_admin: admin.ModelAdmin, request: HttpRequest, chosen: QuerySet[Any]
) -> HttpResponse | None:
    name: Any = request.POST.get("plan")
    if name not in ("free", "complimentary"):
        context = model_admin.admin_site.each_context(request) | {
            "title": "Change plan",
            "opts": model_admin.opts,
            "holders": [(holder, plans.plan_of(holder)) for holder in chosen],
            "checkbox": ACTION_CHECKBOX_NAME,
            "ceiling": settings.FREE_MEMORIES if settings.BILLING else None,
        }
        return TemplateResponse(request, "billing/change_plan.html", context)
    for holder in chosen:
        now_on = plans.set_plan(holder, name)
        model_admin.log_change(request, holder, f"Set the plan to {name}.")
        said = f"{holder} is on the {now_on} plan."
        if plans.row_of(holder).status in plans.RUNNING:
            said += " Its subscription is still charged until it is cancelled at Stripe."
            model_admin.message_user(request, said, messages.WARNING)
        else:
            model_admin.message_user(request, said)
    return None


@admin.register(Plan)
class PlanAdmin(ViewAdmin):
    list_display = ["__str__", "plan", "status", "seats", "renews_at", "checked_at", "error"]
    list_filter = ["complimentary", "status", ("error", admin.EmptyFieldListFilter)]
    list_select_related = ["user", "organisation"]
    search_fields = ["user__email", "organisation__name", "customer__exact", "uid__exact"]
    plain_fields = ["customer", "checkout", "status", "error"]
    actions = ["read_again"]
    deletable = True

    def plan(self, row: Plan) -> str:
        return plans.name_of(row)

    @admin.action(description="Read again from Stripe", permissions=["view"])
    def read_again(self, request: HttpRequest, chosen: QuerySet[Plan]) -> None:
        chosen.update(due_at=timezone.now())
        wake_worker(RECONCILE)
        self.message_user(request, "They will be read within a minute.")


for _model in (User, Organisation):
    import_module(f"{_model._meta.app_label}.admin")
    _admin: Any = admin.site.get_model_admin(_model)
    _admin.actions = [*(_admin.actions or ()), change_plan]

if settings.BILLING:
    from billing.payments.admin import narrow

    narrow()
