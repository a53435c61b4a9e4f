from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agents_app.services.agents import list_agents
from core.arguments import parse_arguments
from orgs import directory
from orgs.arguments import AssignmentChange, NewAssignment
from orgs.pages.forms import department_choices
from orgs.pages.frame import org_page, render_in
from orgs.pages.members import view_as
from orgs.reach import Standing
from orgs.services import assigning


@org_page
def agent_list(request: HttpRequest, standing: Standing) -> HttpResponse:
    org = standing.organisation.uid
    if request.method == "POST":
        wanted = parse_arguments(NewAssignment, {"agent": request.POST.get("agent", "")})
        row = assigning.put_forward(caller=standing.caller, org=org, wanted=wanted)
        messages.success(request, f"Put {row.agent.name} forward. It reads nothing until assigned.")
        return redirect("org_agents", org)
    context = {
        "assignments": directory.assignments(standing),
        "mine": list_agents(standing.caller).exclude(assignments__membership=standing.membership),
        "seats": department_choices(standing, "Not assigned") if standing.manages else [],
    }
    return render_in(request, standing, "orgs/agents.html", context)


@org_page
def view_as_agent(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row = directory.find_assignment(standing, uid)
    return view_as(request, standing, row.membership, row)


@require_POST
@org_page
def assign_agent(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    org, given = standing.organisation.uid, request.POST.get("department") or None
    seat = parse_arguments(AssignmentChange, {"department": given}).department
    row = assigning.assign_agent(caller=standing.caller, org=org, uid=uid, department=seat)
    reads = f"reads {row.department.name}" if row.department else "reads nothing here"
    through = f" Through it, so can {row.membership.user.email}." if row.department else ""
    messages.success(request, f"{row.agent.name} now {reads}.{through}")
    return redirect("org_agents", org)


@require_POST
@org_page
def withdraw_agent(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row = assigning.withdraw_agent(caller=standing.caller, org=standing.organisation.uid, uid=uid)
    messages.success(request, f"Took {row.agent.name} out of {standing.organisation.name}.")
    return redirect("org_agents", standing.organisation.uid)
