from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agents_app.models import Agent, Grant, Offer
from agents_app.services import agents, grants
from core.admin import ErasingAdmin, ViewAdmin
from core.caller import Caller
from memory.admin import describe_contents


def _owner_of(agent: Agent) -> Caller:
    return Caller(agent.user.space.ref, user_id=agent.user_id)


@admin.register(Agent)
class AgentAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["name", "user", "status", "created_at"]
    list_select_related = ["user"]
    search_fields = ["name", "uid__exact", "user__email", "space__uid__exact"]
    secret_fields = ["mcp_servers"]
    actions = ["pause", "resume"]

    @admin.action(description="Pause the selected agents", permissions=["operate"])
    def pause(self, request: HttpRequest, chosen: QuerySet[Agent]) -> None:
        for agent in chosen.select_related("user__space"):
            agents.pause_agent(caller=_owner_of(agent), agent=agent.uid)
            self.log_change(request, agent, "Paused.")
        self.message_user(request, "Paused.")

    @admin.action(description="Resume the selected agents", permissions=["operate"])
    def resume(self, request: HttpRequest, chosen: QuerySet[Agent]) -> None:
        for agent in chosen.select_related("user__space"):
            agents.resume_agent(caller=_owner_of(agent), agent=agent.uid)
            self.log_change(request, agent, "Resumed.")
        self.message_user(request, "Resumed.")

    def goes_with(self, obj: Agent) -> str:
        return f"{obj.space.keys.count():,} key(s), {describe_contents(obj.space)}"

    def erase(self, obj: Agent) -> None:
        agents.delete_agent(caller=_owner_of(obj), agent=obj.uid)


@admin.register(Grant)
class GrantAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["uid", "owner", "grantee", "permission", "collection", "expires_at"]
    list_select_related = ["owner", "grantee"]
    search_fields = ["uid__exact", "owner__name", "grantee__name", "owner__user__email"]

    def goes_with(self, obj: Grant) -> str:
        return f"{obj.offers.count():,} offer(s)"

    def erase(self, obj: Grant) -> None:
        grants.end_grant(obj)


@admin.register(Offer)
class OfferAdmin(ViewAdmin):
    list_display = ["uid", "sender", "recipient", "status", "created_at", "expires_at"]
    list_select_related = ["grant__owner", "grant__grantee"]
    search_fields = ["uid__exact", "memory__uid__exact", "grant__owner__user__email"]
    private_fields = ["note"]
    deletable = True
