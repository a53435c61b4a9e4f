"""A skill's versions, and how any two differ."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from core.caller import Caller
from core.errors import InvalidArgument
from core.pages import page
from skills import services
from skills.format import diff_files
from skills.services.versions import get_version


def number_in(given: QueryDict, name: str) -> int | None:
    value = str(given.get(name, ""))
    if value and not (value.isdecimal() and len(value) < 10):
        raise InvalidArgument(f"{name}: must be a version's number.")
    return int(value) if value else None


@page
def versions(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    skill = services.find_skill(caller, uid)
    shown = get_version(skill, number_in(request.GET, "version"))
    if request.method == "POST":
        restored = services.restore_version(caller=caller, skill=skill, number=shown.number)
        messages.success(request, f"Version {restored.version} now holds version {shown.number}.")
        return redirect("skill", skill.uid)
    every = list(services.list_versions(skill))
    earlier = next((each.number for each in every if each.number < shown.number), None)
    against = number_in(request.GET, "against") or earlier
    before = services.read_files(skill, against).files if against else {}
    context = {
        "skill": skill,
        "versions": every,
        "shown": shown,
        "against": against,
        "diffs": diff_files(before, services.read_files(skill, shown.number).files),
        "may_change": services.may_change(caller, skill),
    }
    return render(request, "skills/versions.html", context)
