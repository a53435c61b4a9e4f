"""What a person may say about an installation, at every door."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from core import limits
from core.arguments import Arguments, Name

Version = Annotated[int, Field(ge=1, le=limits.LISTING_VERSIONS)]
Key = Annotated[str, StringConstraints(min_length=1, max_length=32)]


class Wanted(Arguments):
    agent: Name | None = Field(None, description="The agent that gets it; you, if omitted.")
    version: Version | None = Field(None, description="If given, any other version is refused.")


class Shown(Arguments):
    version: Version = Field(description="The version whose differences you read.")


class Verdict(Arguments):
    action: Literal["accept", "decline"]
    version: Version = Field(description="The installed version whose rules or skill you read.")
    rules: Annotated[list[Key], Field(min_length=1, max_length=limits.LISTING_MEMORIES)] | None = (
        Field(None, description="Their ids. If omitted, all that wait.")
    )
