from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.arguments import parse_arguments
from core.pages import errors_on, submitted
from orgs import directory
from orgs.arguments import NewProject, ProjectChange
from orgs.pages.departments import contents
from orgs.pages.forms import ProjectForm, changes
from orgs.pages.frame import org_page, render_in
from orgs.reach import Standing
from orgs.services import projects


@org_page
def project_list(request: HttpRequest, standing: Standing) -> HttpResponse:
    sizes = directory.sizes(standing)
    counted = directory.projects(standing).annotate(people=Count("members"))
    rows = [(each, sizes.get(each.space_id)) for each in counted]
    return render_in(request, standing, "orgs/projects.html", {"rows": rows})


@org_page
def project(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row = directory.find_project(standing, uid)
    context = {"project": row, "people": directory.members(standing).filter(projects=row)}
    return render_in(
        request, standing, "orgs/project.html", context | contents(standing, row.space)
    )


@org_page
def new_project(request: HttpRequest, standing: Standing) -> HttpResponse:
    standing.require_manager()
    org = standing.organisation.uid
    form = ProjectForm(standing, submitted(request), initial={"members": [standing.membership.uid]})
    if form.is_valid():
        with errors_on(form):
            wanted = parse_arguments(NewProject, form.cleaned_data)
            row = projects.create_project(caller=standing.caller, org=org, wanted=wanted)
            return redirect("org_project", org, row.uid)
    return render_in(request, standing, "orgs/project_form.html", {"form": form})


@org_page
def edit_project(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row, org = directory.find_project(standing, uid), standing.organisation.uid
    standing.require_manager()
    initial = {"name": row.name, "members": list(row.members.values_list("uid", flat=True))}
    form = ProjectForm(standing, submitted(request), initial=initial)
    if form.is_valid():
        with errors_on(form):
            wanted = parse_arguments(ProjectChange, changes(form))
            projects.change_project(caller=standing.caller, org=org, project=row.uid, wanted=wanted)
            messages.success(request, "Saved.")
            return redirect("org_project", org, row.uid)
    return render_in(request, standing, "orgs/project_form.html", {"form": form, "project": row})


@org_page
def delete_project(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row, org = directory.find_project(standing, uid), standing.organisation.uid
    standing.require_manager()
    if request.method != "POST":
        context = {"project": row, "memories": directory.sizes(standing).get(row.space_id)}
        return render_in(request, standing, "orgs/project_delete.html", context)
    projects.delete_project(caller=standing.caller, org=org, project=row.uid)
    messages.success(request, f"Deleted {row.name}.")
    return redirect("org_projects", org)
