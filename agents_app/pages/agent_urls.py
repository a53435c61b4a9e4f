"""The routes of agents, their keys and grants, and offers."""

from django.urls import path

from agents_app.pages import access, agents, offers
from core.pages import NavEntry, navigation

urlpatterns = [
    path("app/agents/", agents.agent_list, name="agents"),
    path("app/agents/new/", agents.new_agent, name="agent_new"),
    path("app/agents/<str:uid>/", agents.show_agent, name="agent"),
    path("app/agents/<str:uid>/edit/", agents.edit_agent, name="agent_edit"),
    path("app/agents/<str:uid>/pause/", agents.pause_agent, name="agent_pause"),
    path("app/agents/<str:uid>/delete/", agents.delete_agent, name="agent_delete"),
    path("app/agents/<str:uid>/keys/new/", access.new_key, name="agent_key_new"),
    path(
        "app/agents/<str:uid>/keys/<str:key_uid>/revoke/",
        access.revoke_key,
        name="agent_key_revoke",
    ),
    path("app/agents/<str:uid>/grants/new/", access.new_grant, name="agent_grant_new"),
    path(
        "app/agents/<str:uid>/grants/<str:grant_uid>/revoke/",
        access.revoke_grant,
        name="agent_grant_revoke",
    ),
    path("app/offers/", offers.offer_list, name="offers"),
    path("app/offers/<str:uid>/", offers.answer_offer, name="offer_answer"),
]

navigation.add(
    NavEntry(label="Agents", icon="bot", route="agents", section="Agents", order=100),
    NavEntry(label="Offers", icon="inbox", route="offers", section="Agents", order=120),
)
