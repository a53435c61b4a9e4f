"""Showing a skill's text: `{% load skill_text %}`."""

import regex
from django import template

from agents_app.chat.markdown import render_markdown
from core import limits

register = template.Library()

_UNSEEN = regex.compile(r"(?!\t|\r$)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\U000e0100-\U000e01ef]")


@register.filter
def markdown(text: str) -> str:
    return render_markdown(text[: limits.SKILL_CHARS], breaks=False)


@register.filter
def revealed(line: str) -> str:
    """Spells out the characters that a model would read and a reviewer would not see."""
    return _UNSEEN.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", line)
