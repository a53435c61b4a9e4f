"""What a call gives back."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

D = TypeVar("D")


@dataclass(frozen=True, slots=True)
class Result(Generic[D]):
    tool: str
    ms: float
    text: str
    """What a model reads."""
    data: D

    def __str__(self) -> str:
        return self.text


class Tool(NamedTuple):
    """A tool as a model is shown it."""

    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema."""
    reads_only: bool
    destroys: bool
