"""Adds to chat's shapes what a page needs: safe HTML for Markdown, and links to memories."""

import re
from collections.abc import Mapping
from typing import Any

from agents_app.chat.markdown import render_markdown
from core.pages import url_in

Shape = Mapping[str, Any]

_FENCE = re.compile(r"^ *(?:```|~~~)", re.MULTILINE)
_BLOCK_START = re.compile(r"\n\n(?=\S)")


class Draft:
    """A text being written. Only its last block is rendered again, so a delta costs little."""

    def __init__(self, text: str) -> None:
        self._tail = text
        self._settled = 0

    def extend(self, text: str) -> dict[str, Any]:
        """The HTML of the blocks that replace those from number `first` on."""
        self._tail += text
        blocks, start = [], 0
        for gap in _BLOCK_START.finditer(self._tail):
            if len(_FENCE.findall(block := self._tail[start : gap.end()])) % 2 == 0:
                blocks.append(block)
                start = gap.end()
        first, self._tail = self._settled, self._tail[start:]
        self._settled += len(blocks)
        return {"first": first, "html": [_html(block) for block in [*blocks, self._tail]]}


class Dresser:
    """For one follower, since it remembers the text that deltas add to."""

    def __init__(self) -> None:
        self._draft = Draft("")

    def conversation(self, whole: Shape) -> dict[str, Any]:
        return {**whole, "turns": [self._turn(turn) for turn in whole["turns"]]}

    def event(self, event: Shape) -> dict[str, Any]:
        if event["type"] == "turn":
            return {**event, "turn": self._turn(event["turn"])}
        if event["type"] == "part":
            return {**event, "part": self._part(event["part"])}
        return {**event, "blocks": self._draft.extend(event["text"])}

    def _turn(self, turn: Shape) -> dict[str, Any]:
        return {**turn, "parts": [self._part(part) for part in turn["parts"]]}

    def _part(self, part: Shape) -> dict[str, Any]:
        if part["kind"] == "text":
            if part["state"] == "running":
                self._draft = Draft(part["text"])
            return {**part, "html": _html(part["text"])}
        linked = [
            {**memory, "url": url_in(memory["space"], "memory", memory["id"])}
            for memory in part["memories"]
        ]
        return {**part, "memories": linked}


def _html(text: str) -> str:
    # orjson takes no subclass of str, and `str()` of a SafeString is itself.
    return str.__str__(render_markdown(text))
