"""Each form turns what was typed into a service's arguments. The service judges them."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.conf.locale import LANG_INFO
from django.http import QueryDict

from core.pages.fields import Line, Tags, Text
from marketplace.models import Listing, Report
from marketplace.publishing.arguments import LICENCES
from memory.models import Topic
from orgs.reach import Standing

LANGUAGES = {code: info["name"] for code, info in LANG_INFO.items() if "name" in info}


class ListingForm(forms.Form):
    title = Line(required=True)
    description = Text(required=False, widget=forms.Textarea({"rows": 4}))
    tags = Tags()
    language = forms.ChoiceField()
    licence = forms.ChoiceField(choices=LICENCES)
    visibility = forms.ChoiceField(choices=Listing.Visibility.choices)
    organisation = Line(widget=forms.Select)
    topics = forms.MultipleChoiceField(required=False)
    notes = Text(required=False, widget=forms.Textarea({"rows": 2}))
    handle = Line(required=True)
    publisher_name = Line()

    def __init__(
        self,
        data: QueryDict | None,
        *,
        initial: dict[str, Any],
        topics: Iterable[Topic],
        standings: Iterable[Standing],
    ) -> None:
        super().__init__(data, initial=initial)
        languages = {initial["language"]: initial["language"]} | LANGUAGES
        fields: Any = self.fields
        fields["language"].choices = sorted(languages.items(), key=lambda each: each[1])
        fields["topics"].choices = [(topic.uid, topic.label) for topic in topics]
        self.organisations = [(s.organisation.uid, s.organisation.name) for s in standings]
        fields["organisation"].widget.choices = self.organisations
        fields["handle"].disabled = bool(initial.get("handle"))

    def arguments(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        if values["visibility"] != Listing.Visibility.ORGANISATION:
            del values["organisation"]
        return values


class RatingForm(forms.Form):
    stars = forms.IntegerField(error_messages={"required": "Choose from one to five stars."})
    comment = Text(required=False, widget=forms.Textarea({"rows": 2}))


class ReportForm(forms.Form):
    reason = forms.ChoiceField(choices=Report.Reason.choices)
    detail = Text(required=False, widget=forms.Textarea({"rows": 3}))
