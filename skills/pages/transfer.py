"""Skills in and out as zips, and their files as downloads."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core import limits
from core.caller import Caller
from core.pages import errors_on, page, submitted
from skills import downloads, services
from skills.format import read_skills
from skills.pages.forms import ImportForm
from skills.pages.history import number_in
from skills.services.access import managed_organisations

_OUTCOMES = {"created": "Added", "updated": "Replaced", "unchanged": "Already here:"}
_NOTES_SHOWN = 5


@page
def import_skills(request: HttpRequest, caller: Caller) -> HttpResponse:
    owners = list(managed_organisations(caller))
    form = ImportForm(submitted(request), owners, files=request.FILES or None)
    if form.is_valid():
        given = form.cleaned_data
        with errors_on(form):
            results = services.import_skills(
                caller=caller,
                skills=read_skills(given["file"].read(limits.SKILL_ZIP_BYTES + 1)),
                organisation=given["organisation"],
                replace=given["replace"],
            )
            for status, verb in _OUTCOMES.items():
                if names := [each.skill.name for each in results if each.status == status]:
                    messages.success(request, f"{verb} {', '.join(names)}.")
            notes = [f"{each.skill.name}: {note}" for each in results for note in each.notes]
            for note in notes[:_NOTES_SHOWN]:
                messages.warning(request, note)
            return redirect("skills") if results[1:] else redirect("skill", results[0].skill.uid)
    return render(request, "skills/import.html", {"form": form})


@page
def export_skill(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    skill = services.find_skill(caller, uid)
    return downloads.zip_download(skill, number_in(request.GET, "version"))


@page
def download_file(request: HttpRequest, caller: Caller, uid: str, path: str) -> HttpResponse:
    skill = services.find_skill(caller, uid)
    return downloads.file_download(skill, number_in(request.GET, "version"), path)
