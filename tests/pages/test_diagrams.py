"""Graphviz source in a memory is drawn."""

import re
import time
from base64 import b64decode

import pytest
from lxml import etree
from PIL import Image

from core import limits
from memory.diagrams.drawing import Undrawable, draw
from memory.diagrams.finding import sources_in
from tests.pages.markup import words

pytestmark = pytest.mark.usefixtures("hashed")

DOT = "digraph { quay -> ferry }\n"


def texts(picture):
    return [each.text for each in etree.fromstring(picture).iter("{*}text")]


def pictures(reply):
    return [b64decode(each) for each in re.findall(r'svg\+xml;base64,([^"]+)', reply.text)]


def home(owner, text):
    return f"/app/memories/{owner.call('memory_add', text=text)['id']}/"


@pytest.mark.parametrize(
    "text",
    [
        DOT,
        '// Routes\r\n/* of 2024 */\r\nStrict Graph "the bay"\r\n{ a -- b }',
        "digraph Überfahrt{a}",
    ],
)
def test_a_whole_text_is_found(text):
    assert sources_in(text) == sources_in("\ufeff" + text) == [text]


@pytest.mark.parametrize("fence", ["```dot", "``` Graphviz", "~~~{.dot}", "````dot title=x", "```"])
def test_a_fenced_block_is_found(fence):
    closing = re.match("[`~]+", fence)[0]
    text = f"# Routes\n\n{fence}\n{DOT}{closing}\n\n```python\nprint(1)\n```"
    assert sources_in(text) == sources_in(text.replace("\n", "\r\n")) == [DOT]


@pytest.mark.parametrize(
    "text", ["Graph theory is {fun}.", "graphs {a}", "```mermaid\ngraph TD\n```", "/* " * 60_000]
)
def test_other_text_is_not_a_diagram(text):
    assert sources_in(text) == []


def test_a_memorys_page_draws_each_diagram(web, owner):
    page = home(owner, f"```dot\n{DOT}```\nAnd:\n```dot\ngraph {{ 港 -- île }}\n```")
    assert list(map(texts, pictures(web.get(page)))) == [["quay", "ferry"], ["港", "île"]]
    full = web.get(f"{page}diagrams/2.svg")
    assert texts(full.content) == ["港", "île"]
    assert full["Content-Type"] == "image/svg+xml"
    assert full["Content-Security-Policy"] == "sandbox; default-src 'none'"
    assert {web.get(f"{page}diagrams/{number}.svg").status_code for number in (0, 3)} == {404}


def test_only_a_reader_of_the_memory_gets_its_diagram(client, outsiders_web, owner):
    address = f"{home(owner, DOT)}diagrams/1.svg"
    assert outsiders_web.get(address).status_code == 404
    assert client.get(address).url.startswith("/accounts/login/")


def test_bad_source_shows_the_text_and_the_message(web, owner):
    shown = words(web.get(home(owner, "digraph {\n quay -> }")))
    assert "digraph { quay -> }" in shown
    assert "syntax error in line 2 near '}'" in shown


def test_diagrams_beyond_the_limit_are_counted(web, owner, monkeypatch):
    monkeypatch.setattr(limits, "DIAGRAMS", 1)
    reply = web.get(home(owner, f"```dot\n{DOT}```\n" * 3))
    assert len(pictures(reply)) == 1
    assert "2 more diagrams are not drawn" in words(reply)


@pytest.mark.parametrize(
    "naming",
    [
        'a [image="{}"]',
        'a [shapefile="{}"]',
        'a [label=<<table><tr><td><img src="{}"/></td></tr></table>>]',
    ],
)
def test_a_file_that_the_source_names_is_not_read(naming, tmp_path):
    Image.new("RGB", (900, 700)).save(tmp_path / "there.png")
    there, missing = (naming.format(tmp_path / name) for name in ("there.png", "missing.png"))
    assert draw(f"digraph {{ {there} }}") == draw(f"digraph {{ {missing} }}")


def test_links_and_smuggled_markup_are_dropped():
    smuggled = r"x\" onload=\"go()\"/><script>go()</script><text a=\""
    picture = draw(
        f'digraph {{ stylesheet="a.css"; a [URL="javascript:go()"]; b [fontname="{smuggled}"] }}'
    )
    assert [text for text in texts(picture) if text] == ["a", "b"]
    assert not re.search(rb"go\(\)|a\.css|href", picture)


def test_a_long_source_is_refused():
    with pytest.raises(Undrawable, match="the limit is 50,000"):
        draw("digraph {" + " " * limits.DIAGRAM_CHARS + "}")


def test_a_slow_layout_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "DIAGRAM_SECONDS", 0.5)
    nodes = " ".join(f"n{number}" for number in range(150))
    started = time.monotonic()
    with pytest.raises(Undrawable, match=r"more than 0\.5 seconds"):
        draw(f"digraph {{ {{{nodes}}} -> {{{nodes}}} }}")
    assert time.monotonic() - started < 5
