"""Form fields that undo what a browser does to a value, so that an untouched one is unchanged.

None sets a length: a browser would cut a pasted text in silence, where a tool refuses it.
"""

import csv
import io
import json
import re
from typing import Any

from django import forms

_LINE_BREAK = re.compile(r"\r\n?|\n")


class Line(forms.CharField):
    """Optional unless said otherwise. An `<input>` drops line breaks."""

    def __init__(self, *, required: bool = False, **options: Any) -> None:
        super().__init__(required=required, **options)

    def to_python(self, value: Any) -> str | None:
        return _LINE_BREAK.sub("", super().to_python(value) or "") or None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class Text(forms.CharField):
    """A `<textarea>` sends every line break as CRLF."""

    widget = forms.Textarea()

    def to_python(self, value: Any) -> str:
        return _LINE_BREAK.sub("\n", super().to_python(value) or "")


class Tags(Line):
    """Separated by commas. As in CSV, quotes keep a comma inside a tag."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(as_tag, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        rows = csv.reader(io.StringIO(super().clean(value) or ""), skipinitialspace=True)
        try:
            return [tag.strip() for row in rows for tag in row if tag.strip()]
        except csv.Error:
            raise forms.ValidationError("This is too long for a tag.") from None


def as_tag(tag: str) -> str:
    """One tag, as it is typed in a `Tags` field."""
    return '"' + tag.replace('"', '""') + '"' if re.search('[,"]', tag) else tag


class JsonObject(Text):
    widget = forms.Textarea(attrs={"class": "code", "spellcheck": "false", "rows": 4})

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return json.dumps(value, indent=2, ensure_ascii=False) if value else ""

    def clean(self, value: Any) -> dict[str, Any]:
        try:
            parsed = json.loads(super().clean(value) or "{}")
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(f"This is not JSON: {error}.") from None
        if not isinstance(parsed, dict):
            raise forms.ValidationError('This must be an object, such as {"room": "attic"}.')
        return parsed


class Moment(forms.DateTimeField):
    """In UTC, to the second."""

    widget = forms.DateTimeInput({"type": "datetime-local", "step": "1"}, "%Y-%m-%dT%H:%M:%S")


class Day(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
