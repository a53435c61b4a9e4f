from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core import registry
from core.arguments import parse_arguments
from core.pages import errors_on, submitted
from memory.models import Space
from orgs import directory, tree
from orgs.arguments import DepartmentChange, DepartmentRemoval, NewDepartment
from orgs.models import Department
from orgs.pages.forms import DepartmentForm, RemovalForm, changes
from orgs.pages.frame import org_page, render_in
from orgs.reach import Standing
from orgs.services import departments, dissolving

RECENT = 8


def contents(standing: Standing, space: Space) -> dict[str, Any]:
    """What `orgs/parts/contents.html` shows of a space: nothing, to one who does not read it."""
    if space.pk not in standing.space_ids or space.ref not in standing.caller.readable:
        return {"space": None}
    asked = {"spaces": [space.uid], "limit": RECENT}
    listed = registry.call(standing.caller, "memory_list", asked).data["items"]
    # The page's heading already says whose they are.
    return {"space": space, "recent": [each | {"owner": None} for each in listed]}


@org_page
def department(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row = directory.find_department(standing, uid)
    everyone = {each.pk: each for each in directory.departments(standing)}
    chain = tree.above({pk: each.parent_id for pk, each in everyone.items()}, row.pk)
    context = {
        "department": row,
        "ancestors": [everyone[pk] for pk in reversed(chain[1:])],
        "children": [each for each in everyone.values() if each.parent_id == row.pk],
        "people": directory.members(standing).filter(department=row),
        "readers_above": directory.members(standing).filter(department__in=chain[1:]),
        "agents": directory.assignments(standing).filter(department__in=chain),
        "chooses": departments.chooses_answering(standing, row),
        "answerings": Department.Answering.choices,
    }
    return render_in(
        request, standing, "orgs/department.html", context | contents(standing, row.space)
    )


@org_page
def new_department(request: HttpRequest, standing: Standing) -> HttpResponse:
    standing.require_manager()
    org, initial = standing.organisation.uid, {"parent": request.GET.get("parent")}
    form = DepartmentForm(standing, None, submitted(request), initial=initial)
    if form.is_valid():
        with errors_on(form):
            wanted = parse_arguments(NewDepartment, form.cleaned_data)
            row = departments.create_department(caller=standing.caller, org=org, wanted=wanted)
            messages.success(request, f"Added {row.name}.")
            return redirect("org", org)
    return render_in(request, standing, "orgs/department_form.html", {"form": form})


@org_page
def edit_department(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row = directory.find_department(standing, uid)
    standing.require_manager()
    initial = {"name": row.name, "parent": row.parent and row.parent.uid}
    form = DepartmentForm(
        standing, row, submitted(request), initial=initial | {"answering": row.answering}
    )
    if form.is_valid():
        with errors_on(form):
            return _change(request, standing, row, changes(form))
    context = {"form": form, "department": row}
    return render_in(request, standing, "orgs/department_form.html", context)


@require_POST
@org_page
def choose_answering(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row = directory.find_department(standing, uid)
    return _change(request, standing, row, {"answering": request.POST.get("answering", "")})


@org_page
def remove_department(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row, org = directory.find_department(standing, uid), standing.organisation.uid
    standing.require_manager()
    form = RemovalForm(standing, row, submitted(request) or request.GET)
    is_valid = form.is_valid()
    chosen = {name: value for name, value in form.cleaned_data.items() if value}
    wanted = parse_arguments(DepartmentRemoval, chosen)
    if is_valid and request.method == "POST":
        with errors_on(form):
            project = dissolving.remove_department(
                caller=standing.caller,
                org=org,
                department=row.uid,
                wanted=wanted,
                seal=request.POST.get("seal", ""),
            )
            kept = f" What was shared is in the project {project.name}." if project else ""
            messages.success(request, f"Removed {row.name}.{kept}")
            return redirect("org", org)
    context = {"form": form, "plan": dissolving.plan_removal(standing, row.uid, wanted)}
    return render_in(request, standing, "orgs/department_remove.html", context | {"wanted": wanted})


def _change(
    request: HttpRequest, standing: Standing, row: Department, given: dict[str, Any]
) -> HttpResponse:
    org, wanted = standing.organisation.uid, parse_arguments(DepartmentChange, given)
    departments.change_department(
        caller=standing.caller, org=org, department=row.uid, wanted=wanted
    )
    messages.success(request, "Saved.")
    return redirect("org_department", org, row.uid)
