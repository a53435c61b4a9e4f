"""For the pages of installing: `{% load installing %}`."""

import re

from django import template
from django.utils.html import format_html, format_html_join

from accounts.models import User
from marketplace.installing.finding import installations_of, status_of
from marketplace.models import Installation, Listing
from skills.format.diffs import changes
from skills.templatetags.skill_text import revealed

register = template.Library()
register.filter(status_of)
register.filter(revealed)


@register.simple_tag
def installed_from(listing: Listing, user: User) -> list[Installation]:
    return list(installations_of(user.pk).filter(listing=listing)) if user.pk else []


@register.filter
def changed_from(text: str, earlier: str) -> str:
    """The text, escaped, with the words that went and came marked."""
    old, new = (re.findall(r"\s+|\S+", revealed(each)) for each in (earlier, text))
    pieces, done = [], 0
    for a, b, c, d in changes(old, new):
        gone = format_html("<del>{}</del>", "".join(old[a:b])) if b > a else ""
        come = format_html("<ins>{}</ins>", "".join(new[c:d])) if d > c else ""
        pieces.append(("".join(new[done:c]), gone, come))
        done = d
    return format_html("{}{}", format_html_join("", "{}{}{}", pieces), "".join(new[done:]))
