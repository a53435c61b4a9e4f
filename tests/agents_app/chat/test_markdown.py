from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from agents_app.chat.markdown import as_markdown, render_markdown

PIECES = [
    *"[]()<>!*_`\\#|&\"' \n:a",
    "```",
    "<script>",
    "<img src=x onerror=f()>",
    "[a](javascript:f())",
    "[a](/app/keys)",
    "[a](//example.com)",
    "![a](https://example.com/a.png)",
    "<https://example.com>",
    "\n|a|\n|:-:|\n",
    "&#106;",
]
markdown = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_what_models_write_is_rendered():
    page = Page(render_markdown("# A\n**b** [c](https://example.com)\n\n|d|\n|-|\n\n```\n<e>\n```"))

    tags = dict(page.tags)
    assert {"h3", "strong", "table", "pre"} <= tags.keys()
    assert "<e>" in page.text
    assert tags["a"]["href"] == tags["a"]["title"] == "https://example.com"
    assert "noreferrer" in tags["a"]["rel"]


@given(markdown)
def test_nothing_runs_or_loads(text):
    for tag, attributes in Page(render_markdown(text)).tags:
        assert tag not in ("script", "img")
        assert attributes.keys() <= {"href", "title", "rel", "target"}
        assert attributes.get("href", "https://").startswith("https://")


@given(markdown)
def test_plain_text_stays_as_it_was(text):
    line = " ".join(text.split())

    assert Page(render_markdown(as_markdown(line))).text.strip() == line
