"""Running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from memory.readers.pdf.pages import Line, Page, rows_of

_MARGIN = 0.13
_NUMBER_MARGIN = 0.2
"""LaTeX sets page numbers this far in."""
_SHORT_FILE_PAGES = 8
"""With headers that alternate, a file this short may show each only twice."""
_FRONT_MATTER = 60
"""A number among words that is farther from its page's counts something else, such as invoices."""
_PAGE_NUMBER = re.compile(
    r"[\s–—-]*(?:(?i:page) )?(\d{1,5}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?: ?(?:/|of) ?\d+)?[\s–—-]*"
)


class Margins:
    """Shown every page first, it can then tell each page's own lines from the repeated ones."""

    def __init__(self) -> None:
        self._seen: Counter[tuple[object, ...]] = Counter()
        self._pages = 0

    def add(self, page: Page) -> None:
        self._pages += 1
        self._seen.update({key for row in _edges(page) for n in row for key in _keys(n, page)})

    def body(self, page: Page, text_size: float) -> list[Line]:
        dropped: set[Line] = set()
        for row in _edges(page):
            outer = [n for n in row if _is_within(_MARGIN, n, page) and n.size < text_size * 1.2]
            numbers = [line for line in row if self._is_page_number(line, row, page)]
            dropped.update(numbers, (n for n in outer if numbers or self._repeats(n, page)))
        return [line for line in page.lines if line not in dropped]

    def _repeats(self, line: Line, page: Page) -> bool:
        enough = 2 if self._pages <= _SHORT_FILE_PAGES else 3
        return any(self._seen[key] >= enough for key in _keys(line, page))

    def _is_page_number(self, line: Line, row: list[Line], page: Page) -> bool:
        if not (found := _PAGE_NUMBER.fullmatch(line.text)):
            return False
        counts_up = any(self._seen[key] > 1 for key in _keys(line, page)[1:])
        labels = any(0 <= other.left - line.right < 3 * line.size for other in row)
        return counts_up or (not labels and (found[1] == str(page.number) or found[1].isalpha()))


def _keys(line: Line, page: Page) -> list[tuple[object, ...]]:
    """What would be the same on another page: its text, or that with one number counted on."""
    text, place = line.text, round(line.y / 12)
    return [(place, text)] + [
        (place, text[: number.start()], int(number[0]) - page.number, text[number.end() :])
        for number in re.finditer(r"\d{1,5}", text)
        if abs(int(number[0]) - page.number) <= _FRONT_MATTER or _PAGE_NUMBER.fullmatch(text)
    ]


def _edges(page: Page) -> Iterator[list[Line]]:
    """Up to three rows at the top and at the bottom, if a gap sets them off from the rest."""
    rows = rows_of(page.lines)
    for inward in (rows[:5], rows[:-6:-1]):
        gaps = [abs(a[0].y - b[0].y) for a, b in pairwise(inward)]
        for count, gap in enumerate(gaps[:3], 1):
            line, other = inward[count - 1][0], min(gaps[: count - 1] + gaps[count:], default=0)
            if not _is_within(_NUMBER_MARGIN, line, page):
                break
            # A table's rows may stand far apart too, but evenly.
            if gap > min(3 * line.size, max(1.7 * line.size, 1.3 * other)):
                yield from inward[:count]
                break


def _is_within(share: float, line: Line, page: Page) -> bool:
    return min(line.y, page.height - line.y) < share * page.height
