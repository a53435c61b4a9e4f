"""Showing a skill's text: `{% load skill_text %}`."""

import regex
from django import template

from agents_app.chat.markdown import render_markdown
from core import limits

register = template.Library()

# The one selector that makes a sign an emoji is part of what is seen.
_UNSEEN = regex.compile(
    r"(?![\t\n]|\r$|(?<=\p{Extended_Pictographic})\ufe0f)"
    r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]",
    regex.MULTILINE,
)


@register.filter
def markdown(text: str) -> str:
    return render_markdown(text[: limits.SKILL_CHARS], breaks=False)


@register.filter
def revealed(text: str) -> str:
    """Spells out the characters that a model would read and a reviewer would not see."""
    return _UNSEEN.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text)
