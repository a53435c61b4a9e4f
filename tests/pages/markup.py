"""Reading a page as a browser would."""

import html
import re
from html.parser import HTMLParser


def words(response):
    """The page's text, with its tags dropped and its spacing collapsed."""
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", response.text)).split())


def listed(response):
    """The ids of the memories in the page's list."""
    return re.findall(r'href="/app/memories/(\w+)/" data-result', response.text)


class _Controls(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self._textarea, self._select = {}, None, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value = given.get("name"), given.get("value") or ""
        if tag == "input":
            keeps_lines = given["type"] == "hidden"
            self.values[name] = value if keeps_lines else re.sub("[\r\n]", "", value)
        elif tag == "textarea":
            self._textarea = name
        elif tag == "select":
            self._select = name
        elif tag == "option" and "selected" in given:
            self.values[self._select] = value

    def handle_data(self, data):
        if self._textarea:
            self.values[self._textarea] = data.removeprefix("\n")
            self._textarea = None


def untouched_form(response):
    """What the page's form sends if nothing is typed."""
    controls = _Controls()
    controls.feed(response.text)
    return {name: re.sub(r"\r\n?|\n", "\r\n", value) for name, value in controls.values.items()}
