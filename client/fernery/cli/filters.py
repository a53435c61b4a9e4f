"""The options that choose memories."""

from typing import Annotated, Any

from typer import Option


def _filter(text: str) -> Any:
    return Option(help=text, rich_help_panel="Filters")


Collection = Annotated[str | None, _filter("Only this collection.")]
Types = Annotated[list[str] | None, _filter("Any of these types.")]
Kinds = Annotated[list[str] | None, _filter("Any of these kinds.")]
Tags = Annotated[list[str] | None, _filter("All of these tags.")]
Source = Annotated[str | None, _filter("Only this source.")]
Author = Annotated[str | None, _filter("Only this author.")]
Thread = Annotated[str | None, _filter("Only this thread.")]
Since = Annotated[str | None, _filter("Said at or after this time.")]
Until = Annotated[str | None, _filter("Said at or before this time.")]
AsOf = Annotated[str | None, _filter("What was true at this time.")]
KnownAt = Annotated[str | None, _filter("Going by what was recorded by then.")]
Where = Annotated[str | None, _filter("Conditions on metadata, as JSON.")]
