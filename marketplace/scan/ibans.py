"""IBANs. Their length, shape and check digits are proof enough, so no word boundary is asked."""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import numdb
from stdnum.iso7064 import mod_97_10

from marketplace.scan.findings import Span

_GAP = r"[ \n._/|*`>-]{0,8}+"
_START = re.compile(rf"(?=([A-Za-z]{{2}}){_GAP}\d{_GAP}\d)", re.ASCII)
_CLASSES = {"n": "[0-9]", "a": "[A-Za-z]", "c": "[A-Za-z0-9]"}
# In use, and missing from SWIFT's registry.
_UNREGISTERED = {
    "AO CV MZ": "21!n",
    "GW": "2!c19!n",
    "DZ IR": "22!n",
    "CF CG CM GA GQ KM MG TD": "23!n",
    "BF BJ CI MA ML NE SN TG": "2!c22!n",
    "BL GF GP MF MQ NC PF PM RE TF WF YT": "10!n11!c2!n",
}


def find_ibans(text: str) -> Iterator[Span]:
    for start in _START.finditer(text):
        shape = _shape(start[1].upper())
        if shape and (found := shape.match(text, start.start())):
            compact = re.sub(r"[\W_]", "", found[0]).upper()
            if mod_97_10.is_valid(compact[4:] + compact[:4]) and not _is_inside_base64(found):
                yield found.span()


def structure_of(country: str) -> str | None:
    """What follows the check digits, in the registry's notation: `8!n10!c`."""
    [(_, registered), *_] = numdb.get("iban").info(country)
    others = (each for countries, each in _UNREGISTERED.items() if country in countries.split())
    return registered.get("bban") or next(others, None)


@cache
def _shape(country: str) -> re.Pattern[str] | None:
    if not (structure := structure_of(country)):
        return None
    parts = re.findall(r"(\d+)!([nac])", f"2!n{structure}")
    return re.compile(".." + "".join(f"(?:{_GAP}{_CLASSES[kind]}){{{n}}}" for n, kind in parts))


def _is_inside_base64(found: re.Match[str]) -> bool:
    """A large encoded file holds one by chance, in mixed case and with no end to either side."""
    text, (start, end) = found.string, found.span()
    around = text[max(start - 20, 0) : end + 20]
    is_mixed = found[0][2:] not in (found[0][2:].upper(), found[0][2:].lower())
    return is_mixed and re.fullmatch(r"[\w+/\n-]{55,}", around) is not None
