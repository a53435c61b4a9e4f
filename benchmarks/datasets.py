"""Reads LoCoMo, BEAM and XQuAD files into one shape.

The folder holds any of `locomo*.json`, `beam/<chat>/chat.json` with its `probing_questions.json`,
and `xquad/xquad.<language>.json`.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.errors import BenchmarkError

Item = dict[str, Any]
"""The arguments of one `memory_add`."""

CONVERSATION_K = 10
PARAGRAPH_K = 1
# Category 5 asks about things that were never said, so it has nothing to find.
LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}

# Evidence is typed freely: "D8:6; D9:17", "D:11:26" and "D30:05" all occur.
_TURN_ID = re.compile(r"D:?(\d+):(\d+)")
_SESSION = re.compile(r"session_(\d+)")
_GENERATOR_MARK = re.compile(r"\s*->->[^\n]*")

T = TypeVar("T")


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]
    """The external ids of the memories that answer it."""
    category: str


@dataclass(frozen=True)
class Corpus:
    """Memories that are searched together. No two corpora share a thread or an external id."""

    name: str
    items: list[Item]
    questions: list[Question]
    language: str = "en"
    """Of the memories; the questions may be in another."""


@dataclass(frozen=True)
class Suite:
    name: str
    k: int
    corpora: list[Corpus]
    unrelated: tuple[str, ...] = ()
    """Questions that none of the corpora is about."""

    @property
    def questions(self) -> list[Question]:
        return [question for corpus in self.corpora for question in corpus.questions]

    @property
    def is_conversation(self) -> bool:
        return not self.name.startswith("xquad")


def load_suites(folder: Path | str) -> list[Suite]:
    """Every suite that the folder has files for."""
    folder = Path(folder)
    locomo = [c for path in sorted(folder.glob("locomo*.json")) for c in _read(_locomo, path)]
    beam = [_read(_beam, path) for path in sorted(folder.glob("beam/*/chat.json"))]
    suites = [
        # A sample of LoCoMo may lie beside the full file: each conversation counts once.
        Suite("locomo", CONVERSATION_K, list({c.name: c for c in locomo}.values())),
        Suite("beam", CONVERSATION_K, beam),
        *(Suite(corpus.name, PARAGRAPH_K, [corpus]) for corpus in _xquad_corpora(folder)),
    ]
    suites = [suite for suite in suites if suite.questions]
    if not suites:
        raise BenchmarkError(
            f"{folder} holds no locomo*.json, beam/*/chat.json or xquad/xquad.*.json."
        )
    asked = {suite.name: _distinct_texts(suite.questions) for suite in suites}
    for_conversations = asked.get("xquad-en", ()) + everyday_questions()
    for_paragraphs = asked.get("locomo", ())
    return [
        replace(suite, unrelated=for_conversations if suite.is_conversation else for_paragraphs)
        for suite in suites
    ]


def everyday_questions() -> tuple[str, ...]:
    """Household questions, model-labelled as unrelated to the conversations."""
    text = Path(__file__).with_name("unrelated.txt").read_text(encoding="utf-8")
    return tuple(text.splitlines())


def _distinct_texts(questions: list[Question]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(question.text for question in questions))


def _read(reader: Callable[..., T], path: Path, *arguments: Any) -> T:
    try:
        return reader(path, *arguments)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise BenchmarkError(f"Cannot read {path}: {type(error).__name__}: {error}") from error


def _json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _corpus(name: str, items: list[Item], questions: list[Question]) -> Corpus:
    """Drops evidence that names no memory, and questions that are left with none."""
    known = {item["external_id"] for item in items}
    findable = [replace(q, evidence=q.evidence & known) for q in questions]
    return Corpus(name, items, [question for question in findable if question.evidence])


def _message(external_id: str, text: str, author: str, thread: str, at: datetime | None) -> Item:
    item = {"external_id": external_id, "type": "episodic", "text": text}
    return item | {"author": author, "thread": thread} | ({"at": at.isoformat()} if at else {})


def _time(text: str, layout: str) -> datetime:
    return datetime.strptime(text, layout).replace(tzinfo=UTC)


def _locomo(path: Path) -> list[Corpus]:
    return [_locomo_conversation(sample) for sample in _json(path)]


def _locomo_conversation(sample: dict[str, Any]) -> Corpus:
    name, talk = f"locomo-{sample['sample_id']}", sample["conversation"]
    items = []
    for number in sorted(int(found[1]) for key in talk if (found := _SESSION.fullmatch(key))):
        at = _time(talk[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y")
        for turn in talk[f"session_{number}"]:
            caption = turn.get("blip_caption")
            text = f"{turn['text']} [image: {caption}]" if caption else turn["text"]
            thread = f"{name}/session-{number}"
            items.append(_message(f"{name}/{turn['dia_id']}", text, turn["speaker"], thread, at))
    questions = [
        Question(qa["question"], _turn_ids(name, qa["evidence"]), LOCOMO_CATEGORIES[qa["category"]])
        for qa in sample["qa"]
        if qa["category"] in LOCOMO_CATEGORIES
    ]
    return _corpus(name, items, questions)


def _turn_ids(corpus: str, evidence: list[str]) -> frozenset[str]:
    found = _TURN_ID.findall(" ".join(evidence))
    return frozenset(f"{corpus}/D{int(session)}:{int(turn)}" for session, turn in found)


def _beam(path: Path) -> Corpus:
    name, items, at = f"beam-{path.parent.name}", [], None
    for batch in _json(path):
        thread = f"{name}/batch-{batch['batch_number']}"
        for message in (message for turn in batch["turns"] for message in turn):
            # Only a batch's first message carries the date.
            if anchor := message.get("time_anchor") or batch.get("time_anchor"):
                at = _time(anchor, "%B-%d-%Y")
            if text := _GENERATOR_MARK.sub("", message["content"]).strip():
                items.append(_message(f"{name}/{message['id']}", text, message["role"], thread, at))
    # The public repository keeps the questions one folder down.
    default = path.with_name("probing_questions.json")
    probes = _json(next(path.parent.rglob(default.name), default))
    questions = [
        Question(
            probe["question"],
            frozenset(f"{name}/{number}" for number in _leaves(probe.get("source_chat_ids"))),
            category,
        )
        for category, group in probes.items()
        for probe in group
    ]
    return _corpus(name, items, questions)


def _leaves(value: Any) -> Iterator[Any]:
    """BEAM gives source ids as a list, or as lists under names such as `first_event`."""
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    elif value is not None:
        yield value


def _xquad_corpora(folder: Path) -> Iterator[Corpus]:
    paths = {p.name.split(".")[1]: p for p in sorted(folder.glob("xquad/xquad.*.json"))}
    for language in sorted(paths, key=lambda language: language != "en"):
        yield _read(_xquad, paths[language], f"xquad-{language}")
    if "de" in paths and "en" in paths:
        # The files are translations of each other, paragraph for paragraph.
        name = "xquad-de-on-en"
        german, english = (_read(_xquad, paths[language], name) for language in ("de", "en"))
        yield _corpus(name, english.items, german.questions)


def _xquad(path: Path, name: str) -> Corpus:
    items, questions = [], []
    for article_number, article in enumerate(_json(path)["data"]):
        for number, paragraph in enumerate(article["paragraphs"]):
            external_id = f"{name}/{article_number}.{number}"
            text = paragraph["context"]
            items.append({"external_id": external_id, "type": "semantic", "text": text})
            questions += [
                Question(qa["question"].strip(), frozenset({external_id}), "paragraph")
                for qa in paragraph["qas"]
            ]
    return Corpus(name, items, questions, language=path.name.split(".")[1])
