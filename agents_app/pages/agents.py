from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agents_app.pages.forms import AgentForm
from agents_app.services import agents
from agents_app.services.grants import list_grants
from agents_app.services.keys import list_agent_keys, usable_capabilities
from agents_app.services.overview import agents_with_figures
from core.caller import Caller
from core.pages import errors_on, page, submitted, url_in
from memory.rendering import counted

AGENTS_A_PAGE = 50
KEYS_A_PAGE = 20


@page
def agent_list(request: HttpRequest, caller: Caller) -> HttpResponse:
    shown = Paginator(agents_with_figures(caller), AGENTS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "agents/list.html", {"agents": shown})


@page
def new_agent(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = AgentForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            agent = agents.create_agent(caller=caller, **form.cleaned_data)
            messages.success(request, f"Made “{agent.name}”. Chat with it, or give it a key.")
            return redirect("agent", agent.uid)
    return render(request, "agents/edit.html", {"form": form})


@page
def show_agent(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    agent = agents.pick(agents_with_figures(caller), uid)
    grants = list(list_grants(caller).filter(Q(owner=agent) | Q(grantee=agent)))
    keys = Paginator(list_agent_keys(caller, agent), KEYS_A_PAGE).get_page(request.GET.get("page"))
    for key in keys:
        key.capabilities = usable_capabilities(key, agent)
    context = {
        "agent": agent,
        "keys": keys,
        "held": [grant for grant in grants if grant.grantee_id == agent.pk],
        "given": [grant for grant in grants if grant.owner_id == agent.pk],
        "memories_url": url_in(agent.space.uid, "memories"),
    }
    return render(request, "agents/show.html", context)


@page
def edit_agent(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    agent = agents.find_agent(caller, uid)
    form = AgentForm(submitted(request), agent)
    if form.is_valid():
        with errors_on(form):
            agents.update_agent(caller=caller, agent=agent.uid, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("agent", agent.uid)
    return render(request, "agents/edit.html", {"form": form, "agent": agent})


@page
@require_POST
def pause_agent(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    switch = agents.resume_agent if "resume" in request.POST else agents.pause_agent
    agent = switch(caller=caller, agent=uid)
    if not agent.paused_at:
        messages.success(request, f"Resumed “{agent.name}”.")
    return redirect("agent", agent.uid)


@page
def delete_agent(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    agent = agents.pick(agents_with_figures(caller), uid)
    if request.method != "POST":
        return render(request, "agents/delete.html", {"agent": agent})
    erased = agents.delete_agent(caller=caller, agent=agent.uid)
    messages.success(request, f"Deleted “{agent.name}” and {counted(erased)}.")
    return redirect("agents")
