"""Large files to ingest, made from the sentences of real conversations."""

import json
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import pymupdf

from benchmarks.datasets import Item

WORDS_A_PAGE = 450
TEXT_SHARE = 0.04
"""Of a chat export's bytes. The rest is structure and fetched pages. Real samples had 2 to 4%."""
_EXCHANGES_A_CHAT = 10
_PARAGRAPHS_AN_ANSWER = 5
_FIRST_TIME = 1_700_000_000


def write_pdf(path: Path, turns: Iterator[Item], pages: int) -> None:
    with pymupdf.open() as document:
        for number in range(1, pages + 1):
            paragraphs: list[str] = []
            while sum(len(each.split()) for each in paragraphs) < WORDS_A_PAGE:
                paragraphs.append(next(turns)["text"].encode("latin-1", "ignore").decode("latin-1"))
            page = document.new_page()
            heading = " ".join(paragraphs[0].split()[:4])
            page.insert_text((60, 70), f"{number}. {heading}", fontsize=16, fontname="hebo")
            page.insert_textbox((60, 90, 535, 800), "\n\n".join(paragraphs), fontsize=8)
        document.save(path, deflate=True)


def write_chat_export(path: Path, turns: Iterator[Item], megabytes: float) -> None:
    """In ChatGPT's layout."""
    with path.open("w") as file:
        for number in count():
            file.write(("," if number else "[") + json.dumps(_conversation(number, turns)))
            if file.tell() >= megabytes * 1024**2:
                break
        file.write("]")


def _conversation(number: int, turns: Iterator[Item]) -> dict[str, Any]:
    said: list[tuple[str, dict[str, Any]]] = []
    for _ in range(_EXCHANGES_A_CHAT):
        question, *paragraphs = (each["text"] for each in islice(turns, 1 + _PARAGRAPHS_AN_ANSWER))
        answer = "\n\n".join(paragraphs)
        size = int((len(question) + len(answer)) * (1 / TEXT_SHARE - 2))
        said += [
            ("user", {"content_type": "text", "parts": [question]}),
            ("tool", {"content_type": "tether_quote", "text": (answer * 50)[:size]}),
            ("assistant", {"content_type": "text", "parts": [answer]}),
        ]
    ids = [f"{number}-{place}" for place in range(len(said))]
    start = _FIRST_TIME + number * 3600
    mapping = {
        uid: {
            "id": uid,
            "parent": ids[place - 1] if place else None,
            "children": ids[place + 1 : place + 2],
            "message": {
                "id": uid,
                "author": {"role": role},
                "create_time": start + place,
                "content": content,
                "recipient": "all",
            },
        }
        for place, (uid, (role, content)) in enumerate(zip(ids, said, strict=True))
    }
    title = " ".join(said[0][1]["parts"][0].split()[:4])
    return {"id": f"chat-{number}", "title": title, "mapping": mapping, "current_node": ids[-1]}
