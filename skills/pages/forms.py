"""The editor's fields, to and from a skill's contents."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from unicodedata import normalize

from django import forms
from django.core.files.uploadedfile import UploadedFile

from core import limits
from core.errors import InvalidArgument, TooLarge
from core.pages.fields import JsonObject, Line, Text
from core.uploads import file_name
from orgs.models import Organisation
from skills.format import SkillFiles, as_text
from skills.format.files import KIND, PLAYBOOK, TEXT_FIELDS, TRIGGERS
from skills.format.names import shown

# Each preview sends every text box again, so large files are replaced by uploading instead.
_EDITED_BYTES = 500_000
_FOLDERS = ["references", "scripts", "assets"]
_CODE = {"class": "code", "spellcheck": "false"}


class OwnerForm(forms.Form):
    organisation = forms.ChoiceField(required=False)

    def __init__(self, data: Any, organisations: list[Organisation], **options: Any) -> None:
        super().__init__(data, **options)
        self.has_owners = bool(organisations)
        choices = [("", "You"), *((each.uid, each.name) for each in organisations)]
        self.fields["organisation"] = forms.ChoiceField(required=False, choices=choices)


class ImportForm(OwnerForm):
    file = forms.FileField(widget=forms.FileInput({"accept": ".zip,.skill,.md"}))
    replace = forms.BooleanField(required=False)


class SkillForm(OwnerForm):
    name = Line(widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}))
    description = Text(required=False)
    triggers = Line()
    playbook = forms.BooleanField(required=False)
    body = Text(required=False, strip=False, widget=forms.Textarea({"class": "code"}))
    license = Line()
    compatibility = Line()
    allowed_tools = Line()
    metadata = JsonObject(required=False)
    note = Line()
    base = forms.IntegerField(required=False, widget=forms.HiddenInput)
    merged = forms.BooleanField(required=False, widget=forms.HiddenInput)
    draft = Line(widget=forms.HiddenInput)

    def contents(self, extras: Mapping[str, bytes]) -> SkillFiles:
        """As far as the fields could be read."""
        given = self.cleaned_data
        metadata = {
            key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for key, value in given.get("metadata", {}).items()
        }
        ours = {KIND: given.get("playbook") and PLAYBOOK, TRIGGERS: given.get("triggers")}
        metadata |= {key: value for key, value in ours.items() if value}
        texts: dict[str, Any] = {name: given.get(name) or "" for name in (*TEXT_FIELDS, "body")}
        return SkillFiles(**texts, metadata=metadata, extras=extras)


class FileRow(forms.Form):
    was = Line(widget=forms.HiddenInput)
    """The file of the base version that it started as."""
    path = Line(
        widget=forms.TextInput({"aria-label": "Path", "placeholder": "references/notes.md"})
    )
    text = Text(required=False, strip=False, widget=forms.Textarea(_CODE | {"aria-label": "Text"}))
    remove = forms.BooleanField(required=False)

    @property
    def has_text(self) -> bool:
        if self.is_bound:
            return self.add_prefix("text") in self.data
        return "text" in self.initial or "was" not in self.initial


class UploadForm(forms.Form):
    folder = forms.ChoiceField(
        required=False, choices=[*((each, f"{each}/") for each in _FOLDERS), ("", "No folder")]
    )


FileRows = forms.formset_factory(FileRow, extra=0, max_num=limits.SKILL_FILES)


def initial_fields(files: SkillFiles) -> dict[str, Any]:
    metadata = dict(files.metadata)
    if files.is_playbook:
        del metadata[KIND]
    lines = {name: getattr(files, name).replace("\n", " ") for name in TEXT_FIELDS}
    return lines | {
        "description": files.description,
        "triggers": metadata.pop(TRIGGERS, "").replace("\n", ", "),
        "playbook": files.is_playbook,
        "body": files.body,
        "metadata": metadata,
    }


def initial_rows(files: SkillFiles, base: SkillFiles) -> Iterator[dict[str, str]]:
    """A row for each file that a text box or the base version can supply."""
    room = _EDITED_BYTES
    by_contents = {data: path for path, data in base.extras.items()}
    for path, data in files.extras.items():
        was = by_contents.get(data) if base.extras.get(path) != data else path
        row = {"path": path, "was": was or (path if path in base.extras else "")}
        if (text := as_text(data)) is not None and (len(data) <= room or not was):
            room -= len(data)
            yield row | {"text": text}
        elif row["was"]:
            yield row


def gather_extras(
    rows: Any, base: SkillFiles, uploads: Mapping[str, bytes], *, merged: bool
) -> dict[str, bytes]:
    """`merged` says that the text boxes already hold what was uploaded."""
    if not rows.is_valid():
        raise InvalidArgument("files: a text box holds a NUL character, or the list is damaged.")
    extras: dict[str, bytes] = {}
    edited = set()
    for row in rows:
        given = row.cleaned_data
        if given.get("remove") or not any(given.values()):
            continue
        if not (path := normalize("NFC", given["path"] or "").replace("\\", "/")):
            raise InvalidArgument("files: each file needs a path, such as references/notes.md.")
        if path in extras:
            raise InvalidArgument(f"files: {shown(path)} is listed twice.")
        extras[path] = base.extras.get(given["was"], b"")
        # A browser changes line ends, so a file that was not edited keeps its own bytes.
        before = row.fields["text"].to_python(as_text(extras[path]))
        if row.has_text and given["text"] != before:
            ending = "\r\n" if b"\r\n" in extras[path] else "\n"
            extras[path] = given["text"].replace("\n", ending).encode(errors="replace")
            edited.add(path)
    if not merged and (both := edited & uploads.keys()):
        raise InvalidArgument(f"files: {shown(min(both))} is both edited and uploaded. Do one.")
    return extras | {path: data for path, data in uploads.items() if path not in edited}


def read_uploads(sent: list[UploadedFile], folder: str) -> dict[str, bytes]:
    uploads, room = {}, limits.SKILL_BYTES
    for file in sent:
        name = normalize("NFC", file_name(file.name or ""))
        if (room := room - (file.size or 0)) < 0:
            most = limits.SKILL_BYTES // 1024**2
            raise TooLarge(f"files: {shown(name)} takes the skill over {most} MB.")
        uploads[f"{folder}/{name}" if folder in _FOLDERS else name] = file.read()
    return uploads
