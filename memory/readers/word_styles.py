"""What a Word paragraph's style makes it: a title, a heading, an item with a number."""

import re
from collections.abc import Iterator

from memory.readers.office import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

# Whatever the language shown, the built-in styles are stored under their English names.
_HEADING = re.compile(r"heading ?([1-9])", re.I)
_LEVELS = 9
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def setting(element: Element | None, path: str) -> str | None:
    """The value at a path such as "pPr/pStyle"; "" if the element there has none."""
    found = None if element is None else element.find(W + path.replace("/", f"/{W}"))
    return None if found is None else found.get(f"{W}val", "")


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 7 else default


def children_by(root: Element | None, tag: str, key: str) -> dict[str, Element]:
    return {} if root is None else {each.get(W + key): each for each in root.iterchildren(W + tag)}


class Styles:
    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._styles = children_by(styles, "style", "styleId")
        self._lists = children_by(numbering, "num", "numId")
        self._schemes = children_by(numbering, "abstractNum", "abstractNumId")
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def is_title(self, paragraph: Element) -> bool:
        style = self._styles.get(setting(paragraph, "pPr/pStyle") or "")
        return (setting(style, "name") or "").lower() == "title"

    def level(self, paragraph: Element) -> int:
        for each in self._lineage(paragraph):
            if outline := setting(each, "pPr/outlineLvl"):
                return (whole_number(outline) + 1) % (_LEVELS + 1)
            if named := _HEADING.fullmatch(setting(each, "name") or ""):
                return int(named[1])
        return 0

    def next_label(self, paragraph: Element) -> str:
        """The bullet or number that Word shows before it, or "". Ask once, in order."""
        list_id = self._inherited(paragraph, "pPr/numPr/numId")
        if list_id not in self._lists:
            return ""
        depth = min(whole_number(self._inherited(paragraph, "pPr/numPr/ilvl")), _LEVELS)
        scheme = setting(self._lists[list_id], "abstractNumId") or ""
        levels = children_by(self._schemes.get(scheme), "lvl", "ilvl")
        level = levels.get(str(depth))
        starts = {whole_number(at): whole_number(setting(levels[at], "start")) for at in levels}
        counts = {at: n for at, n in self._counts.get(scheme, {}).items() if at <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else starts.get(depth, 1)
        if (list_id, depth) not in self._begun:
            self._begun.add((list_id, depth))
            override = children_by(self._lists[list_id], "lvlOverride", "ilvl").get(str(depth))
            counts[depth] = whole_number(setting(override, "startOverride"), counts[depth])
        self._counts[scheme] = counts
        if level is None or setting(level, "numFmt") == "bullet":
            return "-"

        def shown(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            form = setting(levels.get(str(at)), "numFmt") or ""
            return _numeral(counts.get(at, starts.get(at, 1)), form)

        return re.sub(r"%(\d)", shown, setting(level, "lvlText") or "").strip()

    def _inherited(self, paragraph: Element, path: str) -> str:
        return next(filter(None, (setting(each, path) for each in self._lineage(paragraph))), "")

    def _lineage(self, paragraph: Element) -> Iterator[Element]:
        yield paragraph
        name, seen = setting(paragraph, "pPr/pStyle"), set()
        while name and name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = setting(self._styles[name], "basedOn")


def _numeral(number: int, form: str) -> str:
    if form.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif form.endswith("Roman"):
        text = ""
        for letters, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    else:
        text = "" if form == "none" else str(number)
    return text.upper() if form.startswith("upper") else text
