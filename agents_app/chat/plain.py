"""Chat with no language model: it answers from memory, and takes "remember ..."."""

import json
import re

from agents_app.chat.markdown import as_markdown
from agents_app.chat.recorder import Recorder
from agents_app.chat.tools import run_call

HOW_TO = (
    "No language model is set up, so I only quote my memory, and store what begins with "
    '"remember". To turn one on, set `FERNERY_LLM_URL` and `FERNERY_LLM_MODEL` and restart Fernery.'
)
_REMEMBER = re.compile(
    r"(?:please[\s,]+)?remember\b(?:\s+(?:that\b|this\s*:))?[\s:,]*(.*)", re.IGNORECASE | re.DOTALL
)


def reply(recorder: Recorder) -> None:
    message = recorder.turn.message
    order = _REMEMBER.fullmatch(message)
    # "Remember where we parked?" asks.
    if order and not message.endswith("?"):
        text, is_answered = _remember(recorder, order[1]), True
    else:
        text, is_answered = _answer(recorder, message)
    needs_help = recorder.turn.number == 1 or not is_answered
    recorder.end_text(f"{text}\n\n{HOW_TO}" if needs_help else text)


def _remember(recorder: Recorder, fact: str) -> str:
    if not any(map(str.isalnum, fact)):
        return 'Say what to remember, as in "Remember that the gate sticks".'
    said, added = run_call(recorder, "memory_add", _arguments(text=fact))
    if added is None:
        return f"I could not store that. {as_markdown(said)}"
    lines = ["I knew that already." if added["status"] == "duplicate" else "Remembered."]
    if added["superseded"]:
        lines.append("It replaces what I knew before.")
    for other in added["conflicts"]:
        lines.append(f'It may conflict with "{as_markdown(other["text"])}", so I keep both.')
    return " ".join(lines)


def _answer(recorder: Recorder, question: str) -> tuple[str, bool]:
    said, found = run_call(recorder, "memory_answer", _arguments(query=question))
    return as_markdown(found["answer"] if found else said), bool(found and found["known"])


def _arguments(**values: str) -> str:
    return json.dumps(values, ensure_ascii=False)
