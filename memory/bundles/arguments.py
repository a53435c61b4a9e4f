"""What an export and an import are asked for."""

from typing import Literal, Self

from pydantic import Field, model_validator

from core.arguments import Arguments
from core.uploads import FileData
from memory.arguments import Filters, Label, LongLabel
from memory.jobs.shapes import Wait


class ExportArguments(Filters):
    format: Literal["bundle", "jsonl", "csv", "markdown"] = Field(
        "bundle", description="Only a bundle keeps history and decisions, and can be imported."
    )
    status: Literal["current", "superseded", "expired", "dismissed", "archived", "all"] | None = (
        Field(None, description="If omitted, all for a bundle and current for the other formats.")
    )
    media: bool = Field(False, description="Include attachments' bytes, in a bundle or markdown.")
    wait: Wait


class ImportArguments(Arguments):
    data: FileData | None = Field(None, description="The bundle's bytes, in base64.")
    filename: LongLabel = None
    url: LongLabel = Field(None, description="Where to fetch the bundle from.")
    collection: Label = Field(None, description="Puts everything into this one.")
    source: LongLabel = Field(None, description="Names the job. Memories keep their own sources.")
    wait: Wait

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.data is None) == (self.url is None):
            raise ValueError("Give either data (or a multipart file) or url")
        return self
