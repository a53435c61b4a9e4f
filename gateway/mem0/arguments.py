"""What mem0's client sends. An option that would change the result, and cannot, is refused."""

from typing import Annotated, Any, ClassVar

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from core import limits
from core.arguments import Arguments, EndTime, Id
from memory.arguments import Metadata, Names, Query, Text
from memory.mem0_scopes import ENTITIES
from memory.tools.adding import Message

# These choose among mem0's own ways of working, and mean nothing here.
_PASSED_OVER = (
    *("version", "api_version", "output_format", "async_mode", "org_id", "project_id", "source"),
    *("keyword_search", "latest_only", "delete_linked", "filter_memories"),
)


def _as_messages(given: Any) -> Any:
    listed = given if isinstance(given, list) else [given]
    return [{"role": "user", "content": each} if isinstance(each, str) else each for each in listed]


class Sent(Arguments):
    spellings: ClassVar[tuple[str, ...]] = ("limit", "id")

    @model_validator(mode="before")
    @classmethod
    def _only_what_is_supported(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kept = {name: value for name, value in given.items() if name not in _PASSED_OVER}
        for name in kept.keys() - {*cls.model_fields, *cls.spellings}:
            if kept.pop(name) not in (None, False, "", [], {}):
                raise ValueError(f"Fernery does not support the option {name[:60]!r}")
        return kept


class Scoped(Sent):
    user_id: Any = None
    agent_id: Any = None
    app_id: Any = None
    run_id: Any = None
    filters: dict[str, Any] = {}

    @property
    def entities(self) -> dict[str, Any]:
        return {name: value for name in ENTITIES if (value := getattr(self, name)) is not None}


class Add(Scoped):
    messages: Annotated[list[Message], BeforeValidator(_as_messages)] = Field(
        min_length=1, max_length=limits.BATCH_ITEMS
    )
    metadata: Metadata = {}
    infer: bool = True
    timestamp: float | str | None = None
    expiration_date: EndTime | None = None
    categories: Names = []


class Selection(Scoped):
    metadata: Metadata = {}
    categories: Names = []
    start_date: Any = None
    end_date: EndTime | None = None
    show_expired: bool = False
    fields: list[str] = []


class Search(Selection):
    query: Query
    top_k: int = Field(10, ge=1, le=limits.HITS, validation_alias=AliasChoices("top_k", "limit"))
    threshold: float = Field(0, ge=0, le=1)
    rerank: bool = False


class Page(Selection):
    page: int = Field(1, ge=1, le=10**9)
    page_size: int = Field(100, ge=1, le=limits.PAGE_ITEMS)


class Update(Sent):
    text: Text | None = None
    metadata: Metadata | None = None
    timestamp: float | str | None = None
    expiration_date: EndTime | None = None


class BatchItem(Update):
    memory_id: Id = Field(validation_alias=AliasChoices("memory_id", "id"))


class Batch(Sent):
    memories: list[BatchItem] = Field(min_length=1, max_length=limits.BATCH_ITEMS)


class Feedback(Sent):
    memory_id: Id
    feedback: Annotated[str, Field(pattern="^(POSITIVE|NEGATIVE|VERY_NEGATIVE)$")]
    feedback_reason: str | None = None
