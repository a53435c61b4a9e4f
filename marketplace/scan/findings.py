"""What the scan reports."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["secret", "email", "iban", "card", "tax_code", "phone"]
Span = tuple[int, int]

LABELS: dict[Kind, str] = {
    "secret": "secret",
    "email": "e-mail address",
    "iban": "IBAN",
    "card": "card number",
    "tax_code": "tax code",
    "phone": "phone number",
}
_MASK = "•"
_EXCERPT_CHARS = 42


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    start: int
    end: int
    excerpt: str
    """Enough for its writer to know it by, and too little to use."""
    line: int
    """From 1."""

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def label(self) -> str:
        return LABELS[self.kind]


def masked(kind: Kind, value: str) -> str:
    value = " ".join(value.split())
    if kind == "secret":
        # The start of a long token names its issuer. That of a password is a part of it.
        return (value[:4] if len(value) >= 32 else "") + _MASK * 8
    if kind == "email":
        return f"{value[0]}{_MASK * 4}@{_MASK * 4}{value[-4:]}"
    places = [at for at, char in enumerate(value) if char.isalnum()]
    shown = {"iban": places[:2] + places[-4:], "card": places[-4:]}.get(kind, places[-2:])
    hidden = set(places).difference(shown)
    excerpt = "".join(_MASK if at in hidden else char for at, char in enumerate(value))
    return excerpt if len(excerpt) <= _EXCERPT_CHARS else "…" + excerpt[1 - _EXCERPT_CHARS :]
