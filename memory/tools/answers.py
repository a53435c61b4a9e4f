from typing import Self

from pydantic import AliasChoices, Field, model_validator

from core import limits
from core.arguments import Arguments, Id, Name
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory import rendering
from memory.answers.answering import answer
from memory.answers.decomposing import decompose
from memory.answers.gathering import gather
from memory.answers.shapes import Answer, Decomposed, Gathered
from memory.arguments import Filters, Query, Text
from memory.labels import drawn_from, label_of, labelled
from memory.reading.scope import scope_of


class QuestionArguments(Filters):
    query: Query = Field(
        validation_alias=AliasChoices("query", "question"), description="A whole question."
    )


class AnswerArguments(QuestionArguments):
    outside_knowledge: bool = Field(
        False, description="Let the language model add what it knows, marked as such."
    )


class GatherArguments(QuestionArguments):
    k: int | None = Field(
        None, ge=1, le=limits.GATHERED, description="At most this many; the whole set if omitted."
    )


class DecomposeArguments(Arguments):
    text: Text | None = None
    id: Id | None = Field(None, description="Instead, a memory to split.")
    store: bool = Field(False, description="Also add each statement, as an inferred memory.")
    collection: Name | None = Field(None, description="Where the statements of a text are stored.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.id is None) == (self.text is None):
            raise ValueError("Give either text or id")
        if self.id and self.collection:
            raise ValueError("A memory's statements stay in its collection. Leave collection out")
        return self


@tool(title="Answer", capability="read")
def memory_answer(caller: Caller, args: AnswerArguments) -> Reply[Answer]:
    """Answer a question from memory: a fact, who, when, a list or a count. Cites its memories,
    shows conflicts, and says when memory does not know."""
    reply = answer(
        scope_of(caller, args),
        args.query,
        space_id=caller.space.pk,
        outside_knowledge=args.outside_knowledge,
    )
    ids = ", ".join(f"[{n}] {each['id']}" for n, each in enumerate(reply["citations"], 1))
    lines = [reply["answer"], *([f"Ids: {ids}"] if ids else []), *reply["warnings"]]
    return Reply("\n".join(lines), reply)


@tool(title="Gather a set", capability="structure")
def memory_gather(caller: Caller, args: GatherArguments) -> Reply[Gathered]:
    """Find every memory for a list or count question, such as "Which invoices are unpaid?",
    and the distinct things that they name."""
    found = gather(scope_of(caller, args), args.query, k=args.k)
    head = f"{rendering.counted(found['count'])}{', and there are more' * found['truncated']}."
    if names := ", ".join(item["name"] for item in found["items"]):
        head += drawn_from(f" Named: {rendering.one_line(names)}.", found["hits"])
    lines = [found["refusal"] or head, *map(rendering.hit, found["hits"]), *found["warnings"]]
    return Reply("\n".join(lines), found)


@tool(title="Split into statements", capability="structure", effect=Effect.ADDS)
def memory_decompose(caller: Caller, args: DecomposeArguments) -> Reply[Decomposed]:
    """Split a text or a memory into single statements that each stand alone. Storing them needs
    the write capability, and keeps the original."""
    split = decompose(
        caller=caller, text=args.text, uid=args.id, store=args.store, collection=args.collection
    )
    lines = [
        f"- {labelled(rendering.one_line(each), label_of(split))}" for each in split["statements"]
    ]
    if split["ids"]:
        lines = [f"{line} (id {uid})" for line, uid in zip(lines, split["ids"], strict=True)]
    return Reply("\n".join([*(lines or ["No statements."]), *split["warnings"]]), split)
