from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.arguments import parse_arguments, storable
from core.caller import Caller
from core.pages import errors_on, page, submitted
from memory.models import Memory
from orgs import activity, directory, reach
from orgs.arguments import Named
from orgs.models import Membership
from orgs.pages.charts import chart_of
from orgs.pages.forms import NameForm
from orgs.pages.frame import org_page, render_in
from orgs.reach import Standing
from orgs.services import members, organisations

LINES_A_PAGE = 50
_SHARING = ["shared", "withdrawn", "outdated", "marked"]
_VIEWS: dict[str, dict[str, object]] = {
    "sharing": {"action__in": _SHARING},
    "people": {"action__regex": "^(member|role|invit|agent)"},
    "structure": {"action__regex": "^(organisation|department|project)"},
}


@page
def organisation_list(request: HttpRequest, caller: Caller) -> HttpResponse:
    held = reach.standings(caller)
    everyone = Membership.objects.filter(organisation__in=[each.organisation for each in held])
    people = dict(everyone.values_list("organisation").annotate(Count("pk")))
    rows = [
        {
            "standing": each,
            "people": people.get(each.organisation.pk, 0),
            "seat": next(
                (p for p in each.places if p.kind == "department" and p.pk == each.department_id),
                None,
            ),
        }
        for each in held
    ]
    return render(request, "orgs/list.html", {"rows": rows})


@page
def new_organisation(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = NameForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            wanted = parse_arguments(Named, form.cleaned_data)
            standing = organisations.create_organisation(caller=caller, wanted=wanted)
            return redirect("org", standing.organisation.uid)
    return render(request, "orgs/new.html", {"form": form})


@org_page
def chart(request: HttpRequest, standing: Standing) -> HttpResponse:
    drawn = chart_of(standing, standing.places, standing.department_id, "You")
    return render_in(request, standing, "orgs/chart.html", drawn)


@org_page
def activity_log(request: HttpRequest, standing: Standing) -> HttpResponse:
    view = storable(request.GET.get("show", ""))
    visible = activity.visible(standing).filter(**_VIEWS.get(view, {}))
    shown = Paginator(visible, LINES_A_PAGE).get_page(request.GET.get("page"))
    about = [line.about for line in shown if line.action in _SHARING]
    readable = Memory.objects.filter(uid__in=about, space__in=standing.space_ids)
    context = {
        "lines": [activity.present(line) | {"at": line.at} for line in shown],
        "pages": shown,
        "memories": set(readable.values_list("uid", flat=True)),
        "views": list(_VIEWS),
        "view": view if view in _VIEWS else "",
    }
    return render_in(request, standing, "orgs/activity.html", context)


@org_page
def settings(request: HttpRequest, standing: Standing) -> HttpResponse:
    organisation = standing.organisation
    form = NameForm(submitted(request), initial={"name": organisation.name})
    if form.is_bound:
        standing.require_manager()
    if form.is_valid():
        with errors_on(form):
            wanted = parse_arguments(Named, form.cleaned_data)
            organisations.rename_organisation(
                caller=standing.caller, org=organisation.uid, wanted=wanted
            )
            messages.success(request, "Renamed.")
            return redirect("org_settings", organisation.uid)
    context = {"form": form, "is_last_owner": members.is_last_owner(standing.membership)}
    return render_in(request, standing, "orgs/settings.html", context)


@org_page
def delete_organisation(request: HttpRequest, standing: Standing) -> HttpResponse:
    standing.require_owner()
    organisation, form = standing.organisation, NameForm(submitted(request))
    if form.is_valid():
        if reach.same_name(organisation.name, form.cleaned_data["name"]):
            organisations.delete_organisation(caller=standing.caller, org=organisation.uid)
            messages.success(request, f"Deleted {organisation.name}.")
            return redirect("orgs")
        form.add_error("name", "This is not its name.")
    context = {
        "form": form,
        "people": directory.members(standing).count(),
        "departments": organisation.departments.count(),
        "projects": organisation.projects.count(),
    }
    return render_in(request, standing, "orgs/delete.html", context)
