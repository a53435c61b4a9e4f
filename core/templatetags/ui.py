"""The tags and filters of the design system: `{% load ui %}`."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.forms import BoundField
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import dateformat, timezone
from django.utils.html import format_html, format_html_join
from lucide.templatetags.lucide import lucide

from core import limits
from core.handling import request_id
from core.pages import NavEntry, account_tabs, navigation, url_in, visit_of
from core.pages.fields import as_tag
from core.pages.visiting import Allowed, is_visitable

register = template.Library()
register.filter(as_tag)
register.simple_tag(url_in)
register.simple_tag(request_id)

_RECENT = timedelta(days=1)
_JUST_NOW = timedelta(minutes=1)
_EXACT = r"j M Y, H:i:s \U\T\C"


@register.simple_tag
def icon(name: str, size: int = 16, css: str = "") -> str:
    attributes = {"class": f"icon {css}".strip(), "aria_hidden": "true", "stroke_width": 1.8}
    return lucide(name, size=size, **attributes)


@register.simple_tag
def upload_limit() -> int:
    return limits.UPLOAD_BYTES


@register.inclusion_tag("parts/navigation.html")
def side_navigation(request: HttpRequest) -> dict[str, Any]:
    """On a visit, it lists that space's pages alone."""
    entries = [entry for entry in navigation if entry.visible(request)]
    if visit := visit_of(request):
        may_see = Allowed(visit, "see")
        entries = [each for each in entries if is_visitable(each.route) and may_see[each.route]]
    links = [(entry, reverse(entry.route)) for entry in entries]
    sections: dict[str, list[tuple[NavEntry, str]]] = {}
    for entry, url in links:
        sections.setdefault(entry.section, []).append((entry, url))
    above = [url for _, url in links if request.path.startswith(url)]
    return {"sections": list(sections.items()), "current": max(above, key=len, default=None)}


@register.inclusion_tag("account/parts/tabs.html")
def account_navigation(request: HttpRequest) -> dict[str, Any]:
    """A page that is under no tab's address belongs to the first."""
    links = [(tab.label, reverse(tab.route)) for tab in account_tabs if tab.visible(request)]
    above = [url for _, url in links if request.path.startswith(url)]
    return {"links": links, "current": max(above, key=len, default=links[0][1])}


@register.simple_tag
def url_at_home(route: str, *args: Any) -> str:
    """For a link that must lead out of a visited space."""
    return url_in(None, route, *args)


@register.inclusion_tag("parts/field.html")
def field(
    bound: BoundField, label: str = "", hint: str = "", placeholder: str = "", focus: bool = False
) -> dict[str, Any]:
    """A labelled control with its hint and errors."""
    bound.help_text = hint
    return {
        "field": bound,
        "label": label or bound.label,
        "control": control(bound, placeholder, focus),
    }


@register.simple_tag
def control(bound: BoundField, placeholder: str = "", focus: bool = False) -> str:
    widget = bound.as_widget(attrs={"placeholder": placeholder or False, "autofocus": focus})
    return (
        widget + bound.as_hidden(only_initial=True) if bound.field.show_hidden_initial else widget
    )


@register.filter
def when(value: datetime | str | None, style: str = "short") -> str:
    """A `<time>`: how long ago or the date, or with "exact" the second."""
    if not value:
        return ""
    moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    exact = dateformat.format(moment, _EXACT)
    age = timezone.now() - moment
    if style == "exact":
        shown = exact
    elif timedelta(0) <= age < _RECENT:
        shown = "just now" if age < _JUST_NOW else naturaltime(moment)
    else:
        shown = dateformat.format(moment, "j M Y")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, shown)


@register.filter
def highlight(text: str, spans: Iterable[Sequence[int]]) -> str:
    """The text, escaped, with each `[start, end]` span marked."""
    pieces, done = [], 0
    for start, end in sorted(map(tuple, spans)):
        start = max(start, done)
        if marked := text[start:end]:
            pieces.append((text[done:start], marked))
            done = end
    return format_html("{}{}", format_html_join("", "{}<mark>{}</mark>", pieces), text[done:])


@register.filter
def web_link(url: str) -> str:
    """A link if the address is a web page's; any other, such as `javascript:`, stays text."""
    try:
        linkable = re.match(r"https?://", url, re.IGNORECASE) and urlsplit(url).hostname
    except ValueError:
        linkable = None
    if not linkable:
        return format_html("{}", url)
    return format_html('<a class="link" href="{0}" rel="noopener noreferrer nofollow">{0}</a>', url)


@register.filter
def pretty_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


@register.filter
def lines(items: Iterable[str]) -> str:
    return "\n".join(items)


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def with_code(message: str) -> str:
    """A message, escaped, with what it puts between backticks set as code."""
    *pieces, rest = re.split(r"`([^`]+)`", str(message))
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    return format_html("{}{}", format_html_join("", "{}<code>{}</code>", pairs), rest)


@register.simple_tag(takes_context=True)
def panel(context: template.Context, name: str, given: dict[str, Any]) -> str:
    return render_to_string(name, given, context["request"])
