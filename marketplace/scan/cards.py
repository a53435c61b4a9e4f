"""Card numbers: a scheme's prefix and length, and Luhn's check digit.

One number in ten passes that check, so how the digits are grouped, and whether a card is spoken of,
decide which stretches of a longer run are tried.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from marketplace.scan.context import follows, merged, opens_with_date_or_address, words
from marketplace.scan.findings import Span

LENGTHS = range(12, 20)
SCHEMES = {
    "Visa": r"4(?:\d{12}|\d{15}|\d{17,18})",
    "Mastercard": r"(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}",
    "American Express": r"3[47]\d{13}",
    "Diners Club": r"3(?:0[0-59]|[689]\d)\d{11,16}",
    "JCB": r"(?:35\d\d|3088|3112|3158|3337)\d{12,15}|(?:2131|1800)\d{11}",
    "Maestro, Discover, UnionPay, RuPay, Elo, Verve": r"(?:5[06-9]|6\d)\d{10,17}|8[12]\d{14,17}",
    "Mir, BORICA": r"220[0-5]\d{12,15}",
    "UATP": r"1\d{14}",
    "Troy, Napas and other national ones": r"(?:9792|9704|9860|8600|9112|9051|1946)\d{12}",
}
_ISSUED = re.compile("|".join(SCHEMES.values()))
_COMMONEST = re.compile(
    "|".join([r"(?:4\d|6[025]|35)\d{14}", SCHEMES["Mastercard"], SCHEMES["American Express"]])
)
_RUN = re.compile(r"\d(?:(?:[ \n._/|*`>-]{1,8}+|, ?(?=\d{4}))?\d){11,}+")
_UUID = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?![0-9a-f])", re.I)
_CUE = words(
    r"cards?|cc|pan|visa|master ?card|amex|maestro|credit|debit|\w{0,8}karte\w{0,7}|carte|carta"
    r"|tarjeta|cart[aã]o|kaart|карт\w{1,2}|カ-ド|卡号?|카드"
)
_DOUBLED = (0, 2, 4, 6, 8, 1, 3, 5, 7, 9)


def find_cards(text: str) -> list[Span]:
    text = _UUID.sub(lambda found: "x" * len(found[0]), text)
    # Where two readings overlap, either may be the card.
    return merged([span for run in _RUN.finditer(text) for span in _Run(run).cards()])


class _Run:
    """Digits with nothing but separators between them. Positions count digits alone."""

    def __init__(self, run: re.Match[str]) -> None:
        self.text, self.written = run.string, run[0]
        self.places = [run.start() + at for at, char in enumerate(run[0]) if char.isdigit()]
        self.digits = "".join(self.text[place] for place in self.places)
        breaks = (at for at, (a, b) in enumerate(pairwise(self.places), 1) if b - a > 1)
        self.edges = {0, *breaks, len(self.digits)}
        values = list(enumerate(map(int, self.digits)))
        # Luhn's sum of any stretch is then one subtraction.
        self.sums = [
            [0, *accumulate(_DOUBLED[each] if at % 2 == odd else each for at, each in values)]
            for odd in (0, 1)
        ]

    def cards(self) -> Iterator[Span]:
        for start in range(len(self.digits)):
            for stop in range(
                start + LENGTHS.start, min(start + LENGTHS.stop, len(self.digits) + 1)
            ):
                if self._adds_up(start, stop) and self._is_card(start, stop):
                    yield self.places[start], self.places[stop - 1] + 1

    def _adds_up(self, start: int, stop: int) -> bool:
        sums = self.sums[stop % 2]
        return (sums[stop] - sums[start]) % 10 == 0

    def _is_card(self, start: int, stop: int) -> bool:
        number, place = self.digits[start:stop], self.places[start]
        if not _ISSUED.fullmatch(number):
            return False
        cuts = [start, *(at for at in range(start + 1, stop) if at in self.edges), stop]
        sizes = [after - before for before, after in pairwise(cuts)]
        open_ends = (start not in self.edges) + (stop not in self.edges)
        is_fraction = len(sizes) == 1 and self._is_in_fraction(start)
        if not is_fraction and self._looks_like_one(number, sizes, open_ends):
            return True
        is_dated = opens_with_date_or_address(self.written[:20]) and len(sizes) > 1
        return not is_dated and follows(_CUE, self.text, place)

    def _looks_like_one(self, number: str, sizes: list[int], open_ends: int) -> bool:
        if sizes[:3] == [4, 4, 4] or sizes[:2] == [4, 6]:
            # As it is printed, whatever touches it. Twelve digits are a part of something else.
            return not open_ends or len(number) > 13 or len(self.digits) < 16
        if len(sizes) == 1:
            return not open_ends or (open_ends == 1 and bool(_COMMONEST.fullmatch(number)))
        if open_ends:
            return False
        if len(number) < len(self.digits):
            return min(sizes[:-1]) >= 4
        is_even = len(set(re.findall(r"\D+", self.written))) == 1
        is_decimal = len(sizes) == 2 and "." in self.written
        return is_even and not is_decimal and not opens_with_date_or_address(self.written)

    def _is_in_fraction(self, start: int) -> bool:
        """A float below one prints sixteen digits or so."""
        edge = next((at for at in range(start, start - 5, -1) if at in self.edges), None)
        before = (
            "" if edge is None else self.text[max(self.places[edge] - 3, 0) : self.places[edge]]
        )
        return re.fullmatch(r"\D?0\.", before) is not None
