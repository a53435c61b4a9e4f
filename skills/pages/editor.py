"""The editor. Only its fields are ever redrawn, so a refusal keeps the files that were chosen."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from core.caller import Caller
from core.errors import InvalidArgument
from core.pages import errors_on, page, wants_fragment
from skills import hooks, services
from skills.format import SkillFiles, as_text, diff_files, steps_markdown
from skills.format.files import KIND, PLAYBOOK
from skills.format.merging import MINE, has_markers
from skills.models import Skill
from skills.pages import forms
from skills.services import access
from skills.services.saving import Collision, read_base

_PLAYBOOK = SkillFiles(
    metadata={KIND: PLAYBOOK},
    body=steps_markdown(["**First step.** What to do, and how to tell that it worked."]),
)
_LABELS = {"body": "instructions", "allowed_tools": "allowed tools"}


class Editor:
    """The forms of one request: as they were sent, or filled with `files`."""

    def __init__(self, request: HttpRequest, caller: Caller, skill: Skill | None = None) -> None:
        self.request, self.caller, self.skill = request, caller, skill
        self.owners = [] if skill else list(access.managed_organisations(caller))
        self.files = self.base = SkillFiles()

    def fill(self, files: SkillFiles, base: SkillFiles, /, **hidden: Any) -> "Editor":
        self.files = files
        self.form = forms.SkillForm(None, self.owners, initial=forms.initial_fields(files) | hidden)
        self.rows = forms.FileRows(prefix="file", initial=list(forms.initial_rows(files, base)))
        return self

    def read(self) -> "Editor":
        """What is wrong with the forms themselves is left on `form`."""
        sent = self.request.POST
        self.form = forms.SkillForm(sent, self.owners)
        self.rows = forms.FileRows(sent, prefix="file")
        self.form.is_valid()
        given, extras = self.form.cleaned_data, {}
        if self.skill:
            self.base = read_base(self.skill, given.get("base") or 0)
        with errors_on(self.form):
            chosen = self.request.FILES.getlist("uploads")
            uploads = forms.read_uploads(chosen, sent.get("folder", ""))
            extras = forms.gather_extras(self.rows, self.base, uploads, merged=given["merged"])
        self.files = self.form.contents(extras)
        return self

    def save(self) -> HttpResponse:
        for problem in self.files.problems():
            with errors_on(self.form):
                raise InvalidArgument(f"{problem.field}: {problem.message}.")
        if not self.form.errors:
            with errors_on(self.form):
                try:
                    return self._saved(self._write())
                except Collision as collision:
                    return self._collided(collision)
        return self.page()

    def page(self, **more: Any) -> HttpResponse:
        context = {"form": self.form, "rows": self.rows, "upload": forms.UploadForm()}
        is_part = wants_fragment(self.request) and self.request.method == "POST"
        template = "skills/parts/fields.html" if is_part else "skills/edit.html"
        return render(self.request, template, context | self.previewed() | more)

    def previewed(self) -> dict[str, Any]:
        problems = [
            f"{_LABELS.get(each.field, each.field).capitalize()}: {each.message}."
            for each in self.files.problems()
            if not self.form.has_error(each.field)
        ]
        for name, errors in self.form.errors.items():
            label = "" if name == NON_FIELD_ERRORS else f"{name.capitalize()}: "
            problems += [f"{label}{error}" for error in errors]
        return {"skill": self.skill, "files": self.files, "problems": problems}

    def _write(self) -> Skill:
        given, note = self.form.cleaned_data, self.form.cleaned_data["note"] or ""
        if self.skill is None:
            return services.create_skill(
                caller=self.caller, files=self.files, organisation=given["organisation"], note=note
            )
        texts = [self.files.body, *(as_text(data) or "" for data in self.files.extras.values())]
        if given["merged"] and any(map(has_markers, texts)):
            raise InvalidArgument(f"A part marked `{MINE}` is left. Keep one text, or join them.")
        return services.save_version(
            caller=self.caller,
            skill=self.skill,
            files=self.files,
            base=given["base"] or 0,
            note=note,
        )

    def _saved(self, skill: Skill) -> HttpResponse:
        given = self.form.cleaned_data
        for tell in hooks.draft_saved if given["draft"] else ():
            tell(self.caller, given["draft"], skill)
        said = f"Saved as version {skill.version}."
        if self.skill and skill.version == self.skill.version:
            said = "Nothing had changed."
        elif self.skill and given["base"] != self.skill.version:
            said += " It also holds what was saved while you were editing."
        messages.success(self.request, said)
        url = reverse("skill", args=[skill.uid])
        return HttpResponseClientRedirect(url) if wants_fragment(self.request) else redirect(url)

    def _collided(self, collision: Collision) -> HttpResponse:
        assert self.skill
        theirs = services.read_files(self.skill, collision.version)
        note = self.form.cleaned_data["note"]
        self.fill(collision.merged.files, theirs, base=collision.version, merged=True, note=note)
        return self.page(
            collisions=[_LABELS.get(each, each) for each in collision.merged.collisions],
            diffs=diff_files(self.base.files, theirs.files),
        )


def editor_page(
    request: HttpRequest,
    caller: Caller,
    draft: SkillFiles,
    *,
    notices: Sequence[str] = (),
    draft_id: str = "",
) -> HttpResponse:
    """The editor for a new skill, filled with a draft that need not be valid.

    `notices` are shown above it as warnings. Saving tells `skills.hooks.draft_saved` of `draft_id`.
    Only those of its extra files that are text are carried.
    """
    return Editor(request, caller).fill(draft, SkillFiles(), draft=draft_id).page(notices=notices)


@page
def new_skill(request: HttpRequest, caller: Caller) -> HttpResponse:
    if request.method == "POST":
        return Editor(request, caller).read().save()
    return editor_page(request, caller, _PLAYBOOK if PLAYBOOK in request.GET else SkillFiles())


@page
def edit_skill(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    skill = services.find_skill(caller, uid)
    access.require_editing(caller, skill)
    if request.method == "POST":
        return Editor(request, caller, skill).read().save()
    files = services.read_files(skill)
    return Editor(request, caller, skill).fill(files, files, base=skill.version).page()


@require_POST
@page
def preview(request: HttpRequest, caller: Caller, uid: str | None = None) -> HttpResponse:
    editor = Editor(request, caller, services.find_skill(caller, uid) if uid else None).read()
    is_behind = editor.skill and editor.form.cleaned_data.get("base") != editor.skill.version
    context = editor.previewed() | {"is_behind": is_behind}
    return render(request, "skills/parts/preview.html", context)
