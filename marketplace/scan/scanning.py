"""Running every finder, and settling which of them a stretch belongs to."""

from collections.abc import Callable, Iterable, Iterator

from fernery.secrets import find_secrets
from marketplace.scan.cards import find_cards
from marketplace.scan.emails import find_emails
from marketplace.scan.findings import Finding, Kind, Span, masked
from marketplace.scan.ibans import find_ibans
from marketplace.scan.phones import find_phones
from marketplace.scan.plain import ESCAPE, Plain
from marketplace.scan.tax_codes import find_tax_codes

# The surest first.
_FINDERS: dict[Kind, Callable[[str], Iterable[Span]]] = {
    "secret": find_secrets,
    "email": find_emails,
    "iban": find_ibans,
    "card": find_cards,
    "tax_code": find_tax_codes,
    "phone": find_phones,
}


def scan(text: str) -> list[Finding]:
    """Everything found, in the order of the text. Offsets are those of the text as given."""
    findings, line, counted = [], 1, 0
    for (start, end), kind, value in sorted(_found(text)):
        line, counted = line + text.count("\n", counted, start), start
        findings.append(Finding(kind, start, end, masked(kind, value), line))
    return findings


def _found(text: str) -> Iterator[tuple[Span, Kind, str]]:
    """Text with escapes is read both ways, as what looks like one may be a path or a password."""
    taken = bytearray(len(text))
    for unescape in (False, True) if ESCAPE.search(text) else (False,):
        plain = Plain(text, unescape=unescape)
        for span, kind in _settled(plain.text):
            start, end = plain.original(span)
            if not (unescape and any(taken[start:end])):
                yield (start, end), kind, plain.text[slice(*span)]
                taken[start:end] = b"\1" * (end - start)


def _settled(text: str) -> list[tuple[Span, Kind]]:
    taken = bytearray(len(text))
    kept: dict[Span, Kind] = {}
    for kind, find in _FINDERS.items():
        for start, end in find(text):
            shared = taken.count(1, start, end)
            if kind == "phone" and text[start] == "+" and kept.get((start + 1, end)) == "card":
                del kept[start + 1, end]
            elif shared == end - start or (shared and kind not in ("iban", "card")):
                continue
            kept[start, end] = kind
            taken[start:end] = b"\1" * (end - start)
    return list(kept.items())
