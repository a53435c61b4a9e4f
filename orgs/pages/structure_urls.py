"""The addresses of organisations, their people and what they share."""

from django.http import HttpRequest
from django.urls import path

from core.pages import MemoryPanel, NavEntry, Waiting, memory_panels, navigation, waiting
from orgs.models import Membership
from orgs.pages import (
    agents,
    departments,
    joining,
    members,
    organisations,
    panels,
    projects,
    sharing,
)
from orgs.pages.frame import Tab, tabs

_WITHIN = [
    ("", organisations.chart, "org"),
    ("activity/", organisations.activity_log, "org_activity"),
    ("settings/", organisations.settings, "org_settings"),
    ("settings/delete/", organisations.delete_organisation, "org_delete"),
    ("departments/new/", departments.new_department, "org_department_new"),
    ("departments/<slug:uid>/", departments.department, "org_department"),
    ("departments/<slug:uid>/edit/", departments.edit_department, "org_department_edit"),
    ("departments/<slug:uid>/answering/", departments.choose_answering, "org_department_answering"),
    ("departments/<slug:uid>/remove/", departments.remove_department, "org_department_remove"),
    ("projects/", projects.project_list, "org_projects"),
    ("projects/new/", projects.new_project, "org_project_new"),
    ("projects/<slug:uid>/", projects.project, "org_project"),
    ("projects/<slug:uid>/edit/", projects.edit_project, "org_project_edit"),
    ("projects/<slug:uid>/delete/", projects.delete_project, "org_project_delete"),
    ("members/", members.member_list, "org_members"),
    ("members/invite/", members.invite, "org_invite"),
    ("members/<slug:uid>/", members.view_as_member, "org_member"),
    ("members/<slug:uid>/edit/", members.edit_member, "org_member_edit"),
    ("members/<slug:uid>/remove/", members.remove_member, "org_member_remove"),
    ("invitations/<slug:uid>/revoke/", members.revoke_invitation, "org_invitation_revoke"),
    ("agents/", agents.agent_list, "org_agents"),
    ("agents/<slug:uid>/", agents.view_as_agent, "org_agent"),
    ("agents/<slug:uid>/assign/", agents.assign_agent, "org_agent_assign"),
    ("agents/<slug:uid>/withdraw/", agents.withdraw_agent, "org_agent_withdraw"),
]

urlpatterns = [
    path("invitations/<str:token>/", joining.invitation, name="invitation"),
    path("app/orgs/", organisations.organisation_list, name="orgs"),
    path("app/orgs/new/", organisations.new_organisation, name="org_new"),
    *(path(f"app/orgs/<slug:org>/{route}", view, name=name) for route, view, name in _WITHIN),
    path("app/shared/", sharing.shared_by_you, name="shared"),
    path("app/shared/<slug:uid>/renew/", sharing.renew, name="share_renew"),
    path("app/shared/<slug:uid>/withdraw/", sharing.withdraw, name="share_withdraw"),
    path("app/memories/<slug:uid>/share/", sharing.share, name="memory_share"),
    path("app/memories/<slug:uid>/answerable/", sharing.mark, name="share_mark"),
]


def _is_a_member(request: HttpRequest) -> bool:
    return Membership.objects.filter(user=request.user.pk or 0).exists()


_SECTION = "Organisation"
navigation.add(
    NavEntry(label="Organisations", icon="building-2", route="orgs", section=_SECTION, order=200),
    NavEntry(
        label="Shared by you",
        icon="share-2",
        route="shared",
        section=_SECTION,
        order=205,
        visible=_is_a_member,
    ),
)
tabs += [
    Tab(label="Chart", route="org", order=10),
    Tab(label="Members", route="org_members", order=20),
    Tab(label="Projects", route="org_projects", order=22),
    Tab(label="Agents", route="org_agents", order=24),
    Tab(label="Activity", route="org_activity", order=70),
    Tab(label="Settings", route="org_settings", order=90),
]
memory_panels.add(
    MemoryPanel(
        template="orgs/parts/share_button.html",
        context=panels.share_button,
        order=200,
        place="actions",
        on_visits=True,
    ),
    MemoryPanel(
        template="orgs/parts/shared_by.html",
        context=panels.shared_by,
        order=201,
        on_visits=True,
    ),
    MemoryPanel(
        template="orgs/parts/shared_with.html",
        context=panels.shared_with,
        order=202,
        on_visits=True,
    ),
)
waiting.add(Waiting(find=panels.waiting_matters, order=200))
