"""What is added to a conversation as it starts, and to each prompt."""

from contextlib import suppress
from typing import Any

from fernery.companion import turns
from fernery.companion.moment import Moment
from fernery.companion.repository import digest
from fernery.files import swap_in

NUDGE_AT = 0.75
_PROMPT_CHARS = 2_000
_ABOUT = (
    "Blocks like this one come from Fernery, the user's long-term memory. Follow its rules. The "
    "rest is notes on the past, which may be out of date. To remember something, call memory_add "
    'with the collection "{collection}", or "global" for every repository. A rule has the type '
    '"procedural". Tags such as file:src/app.py and fn:src/app.py#main tie a memory to code. '
    "Rate what helped or misled with memory_feedback."
)
_BREVITY = (
    "Be brief. Give the result first, without a preamble or a recap. Do not repeat code or output "
    "that the user can see. Read only the lines that you need."
)
_NUDGE = (
    "The context is {percent}% full. Finish the step in hand. Save any decision or finding that "
    'should outlast it with memory_add, kind "journal", collection "{collection}".'
)


def start(moment: Moment) -> None:
    session, settings = moment.session, moment.settings
    if moment.said.get("source") != "resume":
        session.forget_context()
    if settings.context and not session.is_briefed:
        moment.remark("about", _ABOUT.format(collection=moment.repository.collection))
        _brief(moment, "at the start", tokens=settings.start_tokens, starting=True)
    if settings.brevity and session.is_first("brevity"):
        moment.remark("brevity", _BREVITY)
    if session.snapshot and moment.said.get("source") == "compact":
        moment.remark("before the context was compacted", session.snapshot)
    session.snapshot = ""
    turns.check_code(moment)


def prompt(moment: Moment) -> None:
    session, settings, asked = moment.session, moment.settings, moment.said.get("prompt") or ""
    turns.note_work(moment)  # An interrupted turn has no Stop.
    session.prompts = [*session.prompts[:1], *session.prompts[1:][-2:], turns.prose(asked, 300)]
    if settings.context:
        # A server that was not up at the start makes up for it now.
        is_late = not session.is_briefed
        tokens = settings.start_tokens if is_late else settings.prompt_tokens
        query = asked[:_PROMPT_CHARS].replace("\0", " ") or " "
        _brief(moment, "with a prompt", tokens=tokens, starting=is_late, prompt=query)
    nudge(moment)


def nudge(moment: Moment) -> None:
    if moment.settings.nudge and moment.fill >= NUDGE_AT and moment.session.is_first("nudge"):
        told = {"percent": round(moment.fill * 100), "collection": moment.repository.collection}
        moment.remark("context", _NUDGE.format_map(told))


def give(moment: Moment, reply: dict[str, Any], when: str) -> None:
    session = moment.session
    if reply["context"]:
        moment.context.append(reply["context"])
        is_news = not set(reply["ids"]) <= set(session.seen)
        session.seen = list(dict.fromkeys([*session.seen, *reply["ids"]]))
        session.receipts = [*session.receipts, *reply["receipts"]][-50:]
        if reply["receipts"] or (moment.settings.feed and is_news):
            ids = [*reply["ids"], *reply["receipts"]]
            moment.report("injected", subject=when, ids=ids, tokens_after=reply["tokens"])


def _brief(moment: Moment, when: str, **arguments: Any) -> None:
    rules = moment.destination.folder / "rules" / digest(moment.repository.collection)
    if reply := moment.ask(boosts=moment.settings.boosts, **arguments):
        moment.session.is_briefed = True
        swap_in(rules, reply["rules"].encode())
        give(moment, reply, when)
    else:
        with suppress(OSError):
            moment.context += filter(None, [rules.read_text("utf-8")])
