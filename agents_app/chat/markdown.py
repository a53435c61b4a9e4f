"""A model's Markdown as HTML that is safe to show, whatever the model was told to write."""

import copy
import re
from typing import Any

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.token import Token

_BLOCKS = "p br hr blockquote pre ul ol li table thead tbody tr th td h3 h4 h5 h6"
_SIGNS = re.compile(r"[\\`*_<>#|~&]|(?<=\])[(:]")
_cleaner = nh3.Cleaner(
    tags={*_BLOCKS.split(), "a", "code", "em", "s", "strong"},
    attributes={"a": {"href", "title"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


def _image(renderer: Any, tokens: list[Token], index: int, *_: Any) -> str:
    # Fetching a picture would send its address, and whatever was put in it, without a click.
    return escapeHtml(f"[image: {tokens[index].content}]" if tokens[index].content else "[image]")


_parser = _Parser("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_parser.add_render_rule("image", _image)


def as_markdown(text: str) -> str:
    """Plain text, such that its signs are shown and not obeyed. Its lists stay lists."""
    return _SIGNS.sub(r"\\\g<0>", text)


def render_markdown(text: str, *, breaks: bool = True) -> SafeString:
    """No raw HTML, pictures or styles. Links are absolute, and show their address on hover."""
    tokens = _parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            # The page has the first two levels.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        for link in token.children or ():
            if link.type == "link_open":
                link.attrSet("title", link.attrs["href"])
    options = copy.deepcopy(_parser.options)
    options.breaks = breaks
    return mark_safe(_cleaner.clean(_parser.renderer.render(tokens, options, {})))
