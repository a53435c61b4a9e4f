"""An agent's keys, and the grants between agents."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.pages.keys import shown_once
from agents_app.pages.forms import AgentKeyForm, GrantForm, expiry
from agents_app.services import grants, keys
from agents_app.services.agents import find_agent, list_agents
from core.caller import Caller
from core.pages import errors_on, page, submitted


@page
def new_key(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    agent = find_agent(caller, uid)
    form = AgentKeyForm(submitted(request), agent)
    if form.is_valid():
        wanted = dict(form.cleaned_data)
        wanted["expires_at"] = expiry(wanted.pop("days"))
        if set(wanted["capabilities"]) == set(agent.capabilities):
            wanted["capabilities"] = None
        with errors_on(form):
            key, secret = keys.create_agent_key(caller=caller, agent=agent.uid, **wanted)
            context = shown_once(request, key, secret) | {"agent": agent}
            return render(request, "agents/key_created.html", context)
    return render(request, "agents/key_new.html", {"form": form, "agent": agent})


@page
def revoke_key(request: HttpRequest, caller: Caller, uid: str, key_uid: str) -> HttpResponse:
    agent = find_agent(caller, uid)
    if request.method != "POST":
        key = keys.get_agent_key(caller, agent, key_uid)
        return render(request, "agents/key_revoke.html", {"key": key, "agent": agent})
    key = keys.revoke_agent_key(caller=caller, agent=agent, uid=key_uid)
    messages.success(request, f"Revoked “{key.name}”.")
    return redirect("agent", agent.uid)


@page
def new_grant(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    agent, everyone = find_agent(caller, uid), list(list_agents(caller))
    side = "owner" if request.GET.get("as") == "owner" else "grantee"
    form = GrantForm(submitted(request), everyone, {side: agent.uid})
    if form.is_valid():
        wanted = dict(form.cleaned_data)
        with errors_on(form):
            grant = grants.create_grant(
                caller=caller, expires_at=expiry(wanted.pop("days")), **wanted
            )
            messages.success(request, f"“{grant.grantee}” may now {grant.verb} “{grant.owner}”.")
            return redirect("agent", agent.uid)
    context = {"form": form, "agent": agent, "alone": len(everyone) == 1}
    return render(request, "agents/grant_new.html", context)


@page
def revoke_grant(request: HttpRequest, caller: Caller, uid: str, grant_uid: str) -> HttpResponse:
    agent, grant = find_agent(caller, uid), grants.get_grant(caller, grant_uid)
    if request.method != "POST":
        context = {"agent": agent, "grant": grant, "offers": grant.offers.open().count()}
        return render(request, "agents/grant_revoke.html", context)
    grants.revoke_grant(caller=caller, uid=grant.uid)
    messages.success(request, "Revoked.")
    return redirect("agent", agent.uid)
