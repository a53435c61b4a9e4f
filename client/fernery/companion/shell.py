"""A shell command, before it runs and after."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from fernery import commands
from fernery.companion import lessons
from fernery.companion.moment import Moment
from fernery.companion.repository import digest
from fernery.companion.tokens import tokens_in

FAILED = "[the command failed]"
_CATCH = f" || echo '{FAILED}'"
_PLAIN = re.compile(r"(?:[^\n#;&<\\]|&&|>&)+")
_OUTPUT_BYTES = 2 * 1024**2
_SHORTEST = 1_000


def before(moment: Moment) -> None:
    """Claude Code lets a hook replace only a success's output, so a failure is told in words."""
    command, settings = str(moment.given.get("command", "")).strip(), moment.settings
    is_wanted = moment.tool == "Bash" and settings.compress and settings.compress_failures
    is_plain = _PLAIN.fullmatch(command) and "||" not in command and command[-1] not in "|&>"
    is_awaited = not moment.given.get("run_in_background")
    if is_wanted and is_plain and is_awaited and commands.kind_of(command) in ("tests", "build"):
        moment.output["updatedInput"] = moment.given | {"command": command + _CATCH}


def failed(moment: Moment) -> None:
    if moment.tool == "Bash" and not moment.said.get("is_interrupt"):
        lessons.note_failure(moment, moment.given["command"], moment.said["error"])


def after(moment: Moment, response: dict[str, Any]) -> None:
    command = moment.given["command"].removesuffix(_CATCH)
    if response.get("interrupted") or response.get("isImage") or response.get("backgroundTaskId"):
        return
    is_caught = _end_of_output(response).rstrip().endswith(FAILED)
    if is_caught and response.get("persistedOutputPath"):
        # The host shows only the beginning of such output, and takes it for a success.
        moment.remark("exit status", FAILED)
    text = _whole_output(response)
    if moment.settings.compress and text and len(text) > _SHORTEST:
        _shrink(moment, command, text, response)
    text = text or response.get("stdout") or ""
    if response.get("exit_code") or is_caught or _hides_failure(command, text):
        lessons.note_failure(moment, command, text.replace(FAILED, ""))
    else:
        lessons.note_success(moment, command)


def _end_of_output(response: dict[str, Any]) -> str:
    with suppress(OSError), Path(response.get("persistedOutputPath") or "").open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 200, 0))
        return file.read().decode(errors="replace")
    return str(response.get("stdout") or "")[-200:]


def _whole_output(response: dict[str, Any]) -> str | None:
    """None if it is too large to go through in time."""
    if kept := response.get("persistedOutputPath"):
        fits = Path(kept).is_file() and Path(kept).stat().st_size <= _OUTPUT_BYTES
        return Path(kept).read_bytes().decode(errors="replace") if fits else None
    text = "\n".join(filter(None, (response.get("stdout"), response.get("stderr"))))
    return text if len(text) <= _OUTPUT_BYTES else None


def _hides_failure(command: str, text: str) -> bool:
    """After `| tail` or `; echo`, the status is no longer the program's."""
    if not re.search(r"[|;\n]", command) or commands.only_looks(command):
        return False
    if commands.kind_of(command) == "git":  # It repeats a message such as "Fix 2 errors".
        return bool(re.search(r"(?m)^(?:error|fatal): ", text))
    return bool(
        re.search(
            r"(?m)\b[1-9]\d* (?:failed|errors?)\b|^FAIL|^\w*Error: |\berror\b[^:\n]{0,9}: ", text
        )
    )


def _shrink(moment: Moment, command: str, text: str, response: dict[str, Any]) -> None:
    from fernery.compression import originals
    from fernery.compression.shrinking import shrink

    call, settings = digest(f"{moment.said['cwd']} {command}"), moment.settings
    # Run a third time, it is not compared again: the host may have cleared the earlier results.
    earlier = moment.session.results.pop(call, None) if settings.repeats else None
    place = str(originals.place_for(text))
    previous = originals.read(earlier) if earlier else None
    shrunk = shrink(text, command=command, fill=moment.fill, previous=previous, original=place)
    shown = len(response.get("stdout") or "") + len(response.get("stderr") or "")
    originals.keep(text)
    if not (shrunk and shrunk.kind == "repeat"):
        moment.session.results[call] = place
    if not shrunk or len(shrunk.text) >= shown:
        return
    kept = {name: value for name, value in response.items() if not name.startswith("persisted")}
    moment.output["updatedToolOutput"] = kept | {"stdout": shrunk.text, "stderr": ""}
    if settings.feed:
        moment.report(
            "compressed",
            subject=commands.family(commands.main_words(command)),
            strategy=shrunk.kind,
            tokens_before=tokens_in(text[:shown]),
            tokens_after=tokens_in(shrunk.text),
            **({"before": text, "after": shrunk.text} if settings.upload_output else {}),
        )
