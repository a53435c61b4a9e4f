"""The list of skills, one skill, and what is done to it whole."""

from collections.abc import Iterator

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from agents_app.services.agents import find_agent, list_agents
from core import limits
from core.arguments import storable
from core.caller import Caller
from core.errors import Conflict
from core.pages import EXAMPLES_SHOWN, Example, Matter, page, wants_fragment
from skills import services, starters
from skills.format import FileDiff, SkillFiles, as_text, diff_files
from skills.models import ACTIVE, Skill
from skills.pages.history import number_in
from skills.services import access
from skills.services.assigning import with_agents
from skills.services.matching import match_skills
from skills.services.saving import read_base
from skills.services.versions import get_version

_PAGE = 50


@page
def skill_list(request: HttpRequest, caller: Caller) -> HttpResponse:
    every = list(with_agents(caller, services.list_skills(caller)))
    task = storable(request.GET.get("q", "")).strip()[: limits.QUERY_CHARS]
    agent = find_agent(caller, request.GET["agent"]) if request.GET.get("agent") else None
    shown = [
        skill
        for skill in every
        if agent is None or any(each.agent == agent for each in skill.assignments.all())
    ]
    warnings: list[str] = []
    if task:
        matches, warnings = match_skills(shown, task)
        found = [each.skill for each in matches]
        shown = found + [each for each in shown if task.lower() in each.name and each not in found]
    own = {skill.name for skill in every if skill.user_id}
    context = {
        "skills": Paginator(shown, _PAGE).get_page(request.GET.get("page")),
        "has_any": bool(every),
        "task": task,
        "agent": agent,
        "warnings": warnings,
        "starters": [each for each in starters.starter_skills() if each.name not in own],
    }
    template = "skills/parts/results.html" if wants_fragment(request) else "skills/list.html"
    return render(request, template, context)


@page
def show_skill(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    skill = services.find_skill(caller, uid)
    version = get_version(skill)
    assigned = set(services.assigned_agents(caller, skill))
    context = {
        "skill": skill,
        "version": version,
        "files": SkillFiles.parse(version.skill_md),
        "may_change": services.may_change(caller, skill),
        "agents": [(agent, agent in assigned) for agent in list_agents(caller)],
    }
    return render(request, "skills/show.html", context)


@require_POST
@page
def assign_skill(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    skill = services.assign_skill(caller=caller, skill=uid, agents=request.POST.getlist("agents"))
    names = ", ".join(agent.name for agent in services.assigned_agents(caller, skill))
    messages.success(request, f"Assigned to {names or 'none of your agents'}.")
    return redirect("skill", skill.uid)


@page
def review_skill(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    skill = services.find_skill(caller, uid)
    access.require_changing(caller, skill)
    if skill.active:
        return redirect("skill", skill.uid)
    if request.method == "POST":
        try:
            version = number_in(request.POST, "version") or 0
            services.activate_skill(caller=caller, skill=skill, version=version)
        except Conflict as error:
            messages.warning(request, error.message)
            return redirect("skill_review", skill.uid)
        messages.success(request, f"“{skill.name}” is active.")
        return redirect("skill", skill.uid)
    approved, files = read_base(skill, skill.reviewed), services.read_files(skill)
    diffs = diff_files(approved.files if approved.name else {}, files.files)
    context = {
        "skill": skill,
        "files": files,
        "is_update": bool(approved.name),
        "diffs": diffs,
        "long_files": list(_too_long_to_compare(files, diffs)),
    }
    return render(request, "skills/review.html", context)


def _too_long_to_compare(files: SkillFiles, diffs: list[FileDiff]) -> Iterator[tuple[str, str]]:
    """Whole, less empty lines: otherwise padding a script would keep it from its reviewer."""
    for diff in diffs:
        if diff.binary and (text := as_text(files.extras.get(diff.path, b""))):
            yield diff.path, "\n".join(line for line in text.split("\n") if line.strip(" \t\r"))


@page
def delete_skill(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    skill = services.find_skill(caller, uid)
    access.require_changing(caller, skill)
    if request.method != "POST":
        return render(request, "skills/delete.html", {"skill": skill})
    services.delete_skill(caller=caller, skill=skill)
    messages.success(request, f"Deleted “{skill.name}”.")
    return redirect("skills")


@require_POST
@page
def add_starter(request: HttpRequest, caller: Caller, name: str) -> HttpResponse:
    files = starters.starter_skill(name)
    [added] = services.import_skills(caller=caller, skills=[files], note="Starter skill")
    messages.success(request, f"Added “{name}”. It is yours to edit, and to assign to agents.")
    return redirect("skill", added.skill.uid)


def awaiting_review(caller: Caller) -> Iterator[Matter]:
    managed = access.managed_organisations(caller)
    own = Skill.objects.filter(user=caller.user_id or 0)
    waiting = (own | Skill.objects.filter(organisation__in=managed)).exclude(ACTIVE)
    if not (skills := list(waiting.defer("vector").order_by("-updated_at"))):
        return
    examples = [
        Example(
            text=f"{skill.name}, from {skill.origin}",
            url=reverse("skill_review", args=[skill.uid]),
            at=skill.updated_at,
        )
        for skill in skills[:EXAMPLES_SHOWN]
    ]
    yield Matter(
        title="Skills to review",
        icon="scroll-text",
        count=len(skills),
        url=reverse("skills"),
        examples=examples,
    )
