"""The page draws a conversation that it is given, and then follows it over a socket."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.db.models import F, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from agents_app.chat import access, conversations
from agents_app.chat.shapes import ConversationData
from agents_app.models import Agent
from agents_app.pages.chat.dressing import Dresser
from agents_app.services.agents import find_agent, list_agents
from core import limits, llm
from core.caller import Caller
from core.pages import NavEntry, navigation, page


@page
def index(request: HttpRequest, caller: Caller) -> HttpResponse:
    """Goes to the agent that was spoken to last."""
    agents = list_agents(caller).alias(last=Max("conversations__updated_at"))
    if agent := agents.order_by(F("last").desc(nulls_last=True), "pk").first():
        return redirect("chat", agent.uid)
    return render(request, "chat/nobody.html")


@page
def chat(request: HttpRequest, caller: Caller, agent: str, uid: str = "") -> HttpResponse:
    chosen = find_agent(caller, agent.removesuffix("/"))
    current = Dresser().conversation(_read(caller, chosen, uid)) if uid else None
    context = {
        "agent": chosen,
        "agents": list_agents(caller),
        "conversations": conversations.list_conversations(caller=caller, agent=chosen),
        "current": current,
        "has_model": llm.is_configured(),
        "remote_host": urlsplit(settings.LLM_URL).hostname if llm.is_remote() else None,
        "message_chars": limits.CHAT_MESSAGE_CHARS,
    }
    return render(request, "chat/page.html", context)


@page
def delete(request: HttpRequest, caller: Caller, agent: str, uid: str) -> HttpResponse:
    chosen = find_agent(caller, agent)
    doomed = _read(caller, chosen, uid)
    if request.method != "POST":
        return render(request, "chat/delete.html", {"agent": chosen, "conversation": doomed})
    conversations.delete_conversation(caller=caller, uid=uid)
    messages.success(request, "The conversation was deleted.")
    return redirect("chat", chosen.uid)


def _read(caller: Caller, agent: Agent, uid: str) -> ConversationData:
    found = conversations.read_conversation(caller=caller, uid=uid)
    if found["agent"] != agent.uid:
        raise access.no_such_conversation()
    return found


urlpatterns = [
    path("app/chat/", index, name="chats"),
    path("app/chat/<str:agent>/c/<slug:uid>/", chat, name="conversation"),
    path("app/chat/<str:agent>/c/<slug:uid>/delete/", delete, name="conversation-delete"),
    path("app/chat/<path:agent>", chat, name="chat"),
]

navigation.add(
    NavEntry(label="Chat", icon="messages-square", route="chats", section="Agents", order=120)
)
