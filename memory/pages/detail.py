"""One memory: reading, editing, correcting, pinning, rating, dismissing, deleting; its files."""

from datetime import date, datetime, timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.caller import Caller
from core.errors import InvalidArgument, TooLarge
from core.pages import errors_on, page, submitted
from core.pages.showing import panels_of_memory
from core.registry import call
from memory.files.attachments import no_such_attachment
from memory.pages.conflicts import conflicts_of
from memory.pages.forms import CorrectForm, EditForm
from memory.pages.history import timeline
from memory.pages.notices import say_what_followed, say_what_was_redacted
from memory.pages.owners import changeable
from memory.pages.uploads import uploaded

_MOMENTS = {
    "at": "Said",
    "valid_from": "Valid from",
    "recorded_at": "Recorded",
    "verified_at": "Verified",
    "valid_until": "Valid until",
}


@page
def show(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    memory = _get(caller, uid)
    moments = [(label, memory[name]) for name, label in _MOMENTS.items() if memory[name]]
    moments.sort(key=lambda moment: datetime.fromisoformat(moment[1]))
    context = {
        "memory": memory,
        "moments": moments,
        "period": _days_spoken_of(memory),
        "conflicts": conflicts_of(caller, uid, "open"),
        "timeline": timeline(caller, id=uid),
        "panels": panels_of_memory(request, caller, memory),
    }
    return render(request, "memory/show.html", context)


@page
def edit(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    memory = changeable(caller, uid)
    form = EditForm(submitted(request), memory=memory)
    if form.is_valid():
        if not form.has_changed():
            messages.info(request, "Nothing was changed.")
            return redirect("memory", uid)
        with errors_on(form):
            updated = call(caller, "memory_update", form.changes() | {"id": uid}).data
            messages.success(request, "Saved.")
            say_what_was_redacted(request, updated["redacted"])
            return redirect("memory", uid)
    return render(request, "memory/edit.html", {"memory": memory, "form": form})


@page
def correct(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    memory = changeable(caller, uid)
    form = CorrectForm(submitted(request), initial={"text": memory["text"]})
    if form.is_valid():
        if not form.has_changed():
            messages.info(request, "Nothing was changed.")
            return redirect("memory", uid)
        with errors_on(form):
            corrected = call(caller, "memory_correct", form.cleaned_data | {"id": uid}).data
            messages.success(request, "Corrected.")
            say_what_followed(request, corrected)
            return redirect("memory", corrected["id"])
    return render(request, "memory/correct.html", {"memory": memory, "form": form})


@require_POST
@page
def dismiss(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    restore = request.POST.get("restore") == "true"
    call(caller, "memory_dismiss", {"id": uid, "restore": restore})
    dismissed = "Dismissed. It stays out of every result until you restore it."
    messages.success(request, "Restored." if restore else dismissed)
    return redirect("memory", uid)


@require_POST
@page
def pin(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    call(caller, "memory_pin", {"id": uid, "pinned": request.POST.get("pinned")})
    return redirect("memory", uid)


@require_POST
@page
def feedback(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    votes = call(caller, "memory_feedback", {"id": uid, "helpful": request.POST.get("helpful")})
    tally = "Noted. So far: {helpful} helpful, {unhelpful} not.".format_map(votes.data)
    messages.success(request, tally)
    return redirect("memory", uid)


@page
def delete(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    if request.method != "POST":
        return render(request, "memory/delete.html", {"memory": changeable(caller, uid)})
    versions = call(caller, "memory_delete", {"id": uid}).data["deleted"]
    messages.success(request, f"Deleted all {versions} versions." if versions > 1 else "Deleted.")
    return redirect("memories")


@require_POST
@page
def attach(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    kept = changeable(caller, uid)["attachments"]
    try:
        added = [{"data": file, "filename": file.name} for file in uploaded(request)]
        if not added:
            raise InvalidArgument("Choose a file to attach.")
        call(caller, "memory_update", {"id": uid, "attachments": kept + added})
    except (InvalidArgument, TooLarge) as error:
        messages.error(request, error.message)
    else:
        messages.success(request, "Attached.")
    return redirect("memory", uid)


@page
def detach(request: HttpRequest, caller: Caller, uid: str, file_uid: str) -> HttpResponse:
    memory = changeable(caller, uid)
    files = {each["id"]: each for each in memory["attachments"]}
    if not (file := files.pop(file_uid, None)):
        raise no_such_attachment(file_uid)
    if request.method != "POST":
        return render(request, "memory/detach.html", {"memory": memory, "file": file})
    call(caller, "memory_update", {"id": uid, "attachments": list(files.values())})
    messages.success(request, f"Removed {file['name']}.")
    return redirect("memory", uid)


def _days_spoken_of(memory: dict[str, Any]) -> tuple[date, date] | None:
    """The first and the last. The period itself ends as the day after it begins."""
    if not (memory["about_from"] and memory["about_until"]):
        return None
    start, end = (datetime.fromisoformat(memory[name]) for name in ("about_from", "about_until"))
    return start.date(), max(start, end - timedelta.resolution).date()


def _get(caller: Caller, uid: str) -> dict[str, Any]:
    return call(caller, "memory_get", {"id": uid}).data
