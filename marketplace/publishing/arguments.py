"""What a publisher may say about a listing, at every door."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from core import limits
from core.arguments import Arguments, Id, Name

LICENCES = {
    "CC-BY-4.0": "CC BY 4.0",
    "CC-BY-SA-4.0": "CC BY-SA 4.0",
    "CC-BY-NC-4.0": "CC BY-NC 4.0",
    "CC0-1.0": "CC0 (public domain)",
    "MIT": "MIT",
    "Apache-2.0": "Apache 2.0",
    "proprietary": "All rights reserved",
}
_RESERVED_HANDLES = frozenset({"admin", "fernery", "moderator", "official", "staff", "support"})
# Controls, and the marks that reverse the text after them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _printable(value: Any) -> Any:
    return _UNPRINTABLE.sub("", value) if isinstance(value, str) else value


def _one_line(value: Any) -> Any:
    return " ".join(_printable(value).split()) if isinstance(value, str) else value


def _handle(value: str) -> str:
    handle = value.removeprefix("@").lower()
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", handle):
        raise ValueError("use the letters a to z, digits and single hyphens")
    if handle in _RESERVED_HANDLES:
        raise ValueError("that handle is reserved")
    return handle


def _tag(value: str) -> str:
    if not (tag := "-".join(value.lower().replace(",", " ").lstrip("#").split())):
        raise ValueError("must not be empty")
    return tag


def _language(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", value):
        raise ValueError("must be a language code, such as en, de or pt-BR")
    language, hyphen, rest = value.partition("-")
    return language.lower() + hyphen + rest


def _licence(value: str) -> str:
    if value not in LICENCES:
        raise ValueError(f"must be one of {', '.join(LICENCES)}")
    return value


def _line(most: int) -> StringConstraints:
    return StringConstraints(min_length=1, max_length=most)


Title = Annotated[str, _line(limits.LISTING_TITLE_CHARS), BeforeValidator(_one_line)]
Prose = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=limits.LISTING_TEXT_CHARS),
    BeforeValidator(_printable),
]
Handle = Annotated[
    str, _line(limits.HANDLE_CHARS), BeforeValidator(_one_line), AfterValidator(_handle)
]
Tag = Annotated[
    str, _line(limits.LISTING_TAG_CHARS), BeforeValidator(_one_line), AfterValidator(_tag)
]
Topics = Annotated[list[Id], Field(max_length=limits.LISTING_TOPICS)]


class Source(Arguments):
    agent: Name | None = Field(None, description="Whose space to take from; yours if omitted.")
    collection: Name | None = None
    topics: Topics | None = Field(None, description="Ids from memory_describe, in one collection.")


class Proposal(Source):
    """For a new version, what is omitted stays as it is."""

    skill: Name | None = Field(None, description="Instead of memories, a skill's name or id.")
    title: Title | None = None
    description: Prose | None = None
    tags: Annotated[list[Tag], Field(max_length=limits.LISTING_TAGS)] | None = None
    language: Annotated[Name, AfterValidator(_language)] | None = Field(
        None, description="A code such as en (the default) or pt-BR."
    )
    licence: Annotated[Name, AfterValidator(_licence)] | None = Field(
        None, description=f"One of {', '.join(LICENCES)}."
    )
    visibility: Literal["public", "unlisted", "organisation"] | None = None
    organisation: Name | None = Field(None, description="Its name or id, for that visibility.")
    notes: Prose = Field("", description="What is new in this version.")
    handle: Handle | None = Field(None, description="Your public handle. It is chosen once.")
    publisher_name: Title | None = Field(None, description="Shown on all your listings.")


class Confirmed(Proposal):
    digest: Name = Field(description="From the preview of these same arguments.")


class Marks(Source):
    ids: Annotated[list[Id], Field(max_length=limits.LISTING_MEMORIES)] | None = None
    impersonal: bool = True
