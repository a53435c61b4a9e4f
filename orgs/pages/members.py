from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core.arguments import parse_arguments, storable
from core.pages import errors_on, submitted
from orgs import directory, reach
from orgs.arguments import MemberChange, NewInvitation
from orgs.models import Assignment, Membership, Role
from orgs.pages.charts import chart_of
from orgs.pages.forms import InvitationForm, SeatForm, changes
from orgs.pages.frame import org_page, render_in
from orgs.reach import Standing
from orgs.services import inviting, members

PEOPLE_A_PAGE = 100


@org_page
def member_list(request: HttpRequest, standing: Standing) -> HttpResponse:
    sought = storable(request.GET.get("q", "")).strip()
    people = directory.members(standing).filter(user__email__icontains=sought)
    context = {
        "pages": Paginator(people, PEOPLE_A_PAGE).get_page(request.GET.get("page")),
        "sought": sought,
        "invitations": directory.invitations(standing) if standing.manages else [],
    }
    return render_in(request, standing, "orgs/members.html", context)


@org_page
def view_as_member(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    return view_as(request, standing, directory.find_member(standing, uid), None)


def view_as(
    request: HttpRequest, standing: Standing, member: Membership, assignment: Assignment | None
) -> HttpResponse:
    """Someone's reach, found as their own requests find it. It opens no space to the viewer."""
    if member != standing.membership:
        standing.require_manager()
    everywhere = reach.places_of(member.user_id, assignment.agent_id if assignment else None)
    places = [each for each in everywhere if each.organisation_id == member.organisation_id]
    seat = (assignment or member).department
    seated = directory.assignments(standing).filter(membership=member, department__isnull=False)
    context = {
        "member": member,
        "agents": [] if assignment else seated,
        "assignment": assignment,
        "seat": seat,
        "name": assignment.agent.name if assignment else member.user.email,
        "places": places,
        "mine": standing.space_ids,
    }
    drawn = chart_of(standing, places, seat.pk if seat else None, "Here")
    return render_in(request, standing, "orgs/view_as.html", context | drawn)


@org_page
def edit_member(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row, org = directory.find_member(standing, uid), standing.organisation.uid
    standing.require_manager()
    initial = {"role": row.role, "department": row.department and row.department.uid}
    form = SeatForm(standing, submitted(request), initial=initial)
    if form.is_valid():
        with errors_on(form):
            wanted = parse_arguments(MemberChange, changes(form))
            members.change_member(caller=standing.caller, org=org, member=row.uid, wanted=wanted)
            messages.success(request, "Saved. It holds from their next request.")
            return redirect("org_members", org)
    return render_in(request, standing, "orgs/member_form.html", {"form": form, "member": row})


@org_page
def remove_member(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row, organisation = directory.find_member(standing, uid), standing.organisation
    leaving = row == standing.membership
    if request.method != "POST":
        if not leaving:
            (standing.require_owner if row.role == Role.OWNER else standing.require_manager)()
        members.check_not_last_owner(row)
        context = {"member": row, "leaving": leaving, "agents": row.assignments.count()}
        return render_in(request, standing, "orgs/member_remove.html", context)
    members.remove_member(caller=standing.caller, org=organisation.uid, member=row.uid)
    if leaving:
        messages.success(request, f"You have left {organisation.name}.")
        return redirect("orgs")
    messages.success(request, f"Removed {row.user.email}.")
    return redirect("org_members", organisation.uid)


@org_page
def invite(request: HttpRequest, standing: Standing) -> HttpResponse:
    standing.require_manager()
    initial = {"role": "member", "department": request.GET.get("department")}
    form = InvitationForm(standing, submitted(request), initial=initial)
    if form.is_valid():
        with errors_on(form):
            wanted = parse_arguments(NewInvitation, form.cleaned_data)
            org = standing.organisation.uid
            invited = inviting.invite(caller=standing.caller, org=org, wanted=wanted)
            # Not a redirect: the link would have to wait somewhere for the next request.
            return render_in(request, standing, "orgs/invited.html", {"invited": invited})
    return render_in(request, standing, "orgs/member_form.html", {"form": form})


@require_POST
@org_page
def revoke_invitation(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    org = standing.organisation.uid
    invitation = inviting.revoke_invitation(caller=standing.caller, org=org, uid=uid)
    messages.success(request, f"Revoked the invitation to {invitation.email}.")
    return redirect("org_members", org)
