from collections import Counter
from hashlib import blake2b
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field

from core import limits
from core.arguments import Arguments, Time
from core.caller import Caller
from core.errors import InvalidArgument
from core.registry import Effect, Reply, tool
from memory import rendering
from memory.arguments import Label, LongLabel, Metadata, Names, NewMemory, check_batch_size
from memory.shapes import Added, AddedConversation, AddedMany
from memory.writing.adding import add_memories

_IDS_IN_TEXT = 20


def _text_of(content: Any) -> Any:
    """Chat APIs give content as a string, as a list of typed parts, or as null for a tool call."""
    if isinstance(content, list):
        texts = [part.get("text") if isinstance(part, dict) else part for part in content]
        return "\n".join(text for text in texts if isinstance(text, str))
    return "" if content is None else content


class ManyArguments(Arguments):
    items: list[NewMemory] = Field(min_length=1, max_length=limits.BATCH_ITEMS)


class Message(Arguments):
    # Messages are passed on as a chat API made them, with whatever else it put there.
    model_config = ConfigDict(extra="ignore")

    role: Label = Field(None, description="user, assistant, or any other.")
    content: Annotated[str, BeforeValidator(_text_of), Field(max_length=limits.TEXT_CHARS)] = Field(
        "", validation_alias=AliasChoices("content", "text")
    )
    author: Label = Field(
        None, validation_alias=AliasChoices("author", "name"), description="The role if omitted."
    )
    at: Time | None = None
    external_id: LongLabel = None


class ConversationArguments(Arguments):
    messages: list[Message] = Field(min_length=1, max_length=limits.BATCH_ITEMS)
    thread: Label = Field(None, description="Give the same one to continue a conversation.")
    collection: Label = None
    source: LongLabel = None
    tags: Names | None = None
    metadata: Metadata | None = None
    at: Time | None = Field(None, description="For messages that have no time of their own.")
    redact: bool = True


@tool(title="Remember", capability="write", effect=Effect.ADDS)
def memory_add(caller: Caller, args: NewMemory) -> Reply[Added]:
    """Remember one fact, event or rule. It can be recalled at once. Saying it again stores no
    second copy. To replace something, reuse its `key` or name it in `supersedes`."""
    [result] = add_memories(caller=caller, items=[args])
    return Reply(rendering.added(result), result)


@tool(title="Remember several", capability="write", effect=Effect.ADDS)
def memory_add_many(caller: Caller, args: ManyArguments) -> Reply[AddedMany]:
    """Remember up to 1,000 memories, in order. All are stored, or none."""
    check_batch_size([item.text for item in args.items])
    results = add_memories(caller=caller, items=args.items)
    return Reply(_summary(results), AddedMany(results=results))


@tool(title="Remember a conversation", capability="write", effect=Effect.ADDS)
def memory_add_conversation(
    caller: Caller, args: ConversationArguments
) -> Reply[AddedConversation]:
    """Remember chat messages word for word, each as an event under its own speaker. Sending the
    same conversation again, with its `thread`, adds only the new messages."""
    messages = [message for message in args.messages if message.content.strip()]
    if not messages:
        raise InvalidArgument("messages: none of them has any text.")
    check_batch_size([message.content for message in messages])
    thread = args.thread or _thread_name(messages)
    shared = args.model_dump(exclude={"messages", "thread", "at"}, exclude_none=True)
    items = []
    for message in messages:
        own: dict[str, Any] = {
            "author": message.author or message.role,
            "at": message.at or args.at,
        }
        own |= {"external_id": message.external_id}
        if message.author and message.role not in (None, "user"):
            # Under its name alone, an assistant would pass for a person.
            own["metadata"] = {"role": message.role} | (args.metadata or {})
        given = shared | {name: value for name, value in own.items() if value is not None}
        items.append(
            NewMemory(text=message.content, type="episodic", kind="message", thread=thread, **given)
        )
    results = add_memories(
        caller=caller, items=items, own_times=[message.at is not None for message in messages]
    )
    text = f"{_summary(results)} The thread is {thread!r}."
    return Reply(text, AddedConversation(results=results, thread=thread))


def _thread_name(messages: list[Message]) -> str:
    """Made from the content, so that repeating the call adds nothing."""
    said = "\0".join(f"{message.role}\0{message.content}" for message in messages)
    return f"chat-{blake2b(said.encode(), digest_size=6).hexdigest()}"


def _summary(results: list[Added]) -> str:
    counts = Counter(result["status"] for result in results)
    sentences = [", ".join(f"{count} {status}" for status, count in counts.items()) + "."]
    if len(results) <= _IDS_IN_TEXT:
        sentences.append(f"Ids: {', '.join(result['id'] for result in results)}.")
    if superseded := sum(len(result["superseded"]) for result in results):
        sentences.append(f"{rendering.counted(superseded)} superseded.")
    if conflicts := sum(bool(result["conflicts"]) for result in results):
        sentences.append(f"{rendering.counted(conflicts)} in conflict: see memory_conflicts.")
    kinds = sorted({kind for result in results for kind in result["redacted"]})
    return " ".join([*sentences, *rendering.redaction(kinds), *results[0]["warnings"]])
