"""Exporting. A bundle to import is sent like any other file."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.caller import Caller
from core.pages import errors_on, page, submitted
from core.pages.fields import Line
from core.registry import call
from memory.pages.forms import largest
from memory.pages.jobs import listing
from memory.pages.owners import space_choices

FORMATS = {
    "bundle": ("Bundle", "Everything, with history and decisions. It can be imported."),
    "markdown": ("Markdown", "A zipped folder of notes, for Obsidian or any editor."),
    "jsonl": ("JSON Lines", "One current memory a line, for programs."),
    "csv": ("CSV", "One current memory a row, for spreadsheets."),
}
_WITH_MEDIA = ("bundle", "markdown")


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, name) for name in FORMATS], initial="bundle")
    space = Line(widget=forms.Select)
    collection = Line(widget=forms.Select)
    with_media = forms.BooleanField(required=False, initial=True)


@page
def transfer(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = ExportForm(submitted(request))
    if form.is_valid():
        given = form.cleaned_data
        given["media"] = given.pop("with_media") and given["format"] in _WITH_MEDIA
        given["spaces"] = (space := given.pop("space")) and [space]
        with errors_on(form):
            call(caller, "memory_export", {name: each for name, each in given.items() if each})
            return redirect("transfer")
    names = sorted(
        largest(call(caller, "memory_stats", {"diagnostics": False}).data["collections"]),
        key=str.casefold,
    )
    form.fields["collection"].widget.choices = [("", "All"), *((name, name) for name in names)]
    form.fields["space"].widget.choices = space_choices(caller)
    context = {
        "form": form,
        "formats": FORMATS,
        "collection_names": names,
        "jobs": listing(caller, "transfers"),
    }
    return render(request, "sources/transfer.html", context)
