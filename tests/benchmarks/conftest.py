"""A tiny invented data folder, in the layouts of LoCoMo, BEAM and XQuAD."""

import json

import pytest

from benchmarks.datasets import load_suites


def _turn(turn_id, speaker, text, **more):
    return {"dia_id": turn_id, "speaker": speaker, "text": text, **more}


def _qa(question, evidence, category):
    return {"question": question, "evidence": evidence, "category": category}


def _xquad(*pairs):
    paragraphs = [{"context": text, "qas": [{"question": asked}]} for text, asked in pairs]
    return {"data": [{"title": "Unused title", "paragraphs": paragraphs}]}


LOCOMO = {
    "sample_id": "a",
    "conversation": {
        "speaker_a": "Ines",
        "speaker_b": "Tomas",
        "session_10_date_time": "9:05 am on 2 June, 2023",
        "session_10": [_turn("D10:1", "Tomas", "I sold the green kayak. It leaked badly.")],
        "session_2_date_time": "1:56 pm on 8 May, 2023",
        "session_2": [
            _turn("D2:1", "Ines", "My bees swarmed today! They settled in the plum tree."),
            _turn("D2:2", "Tomas", "Look at this. I bought it cheaply.", blip_caption="a kayak"),
        ],
        "session_11_date_time": "9:05 am on 3 June, 2023",
    },
    "qa": [
        _qa("Where did the bees settle?", ["D2:1"], 4),
        _qa("What became of the kayak?", ["D2:02; D:10:1", "D", "D7:7"], 1),
        _qa("Would Ines like sailing?", [], 3),
        _qa("Why did Ines sell the kayak?", ["D10:1"], 5),
    ],
}
BEAM_CHAT = [
    {
        "batch_number": 1,
        "time_anchor": None,
        "turns": [
            [
                {
                    "id": 0,
                    "role": "user",
                    "time_anchor": "March-15-2024",
                    "content": "My kiln fires at 1220 degrees. ->-> 1,N/A",
                },
                {"id": 1, "role": "assistant", "content": "That suits stoneware.\nx = fire(1220)"},
            ]
        ],
    }
]
BEAM_QUESTIONS = {
    "abstention": [{"question": "Who built the kiln?"}],
    "knowledge_update": [
        {"question": "How hot is my kiln?", "source_chat_ids": {"old": [0], "new": [1, 1]}}
    ],
}
FILES = {
    "locomo-tiny.json": [LOCOMO],
    "beam/1/chat.json": BEAM_CHAT,
    "beam/1/probing_questions.json": BEAM_QUESTIONS,
    "xquad/xquad.en.json": _xquad(
        ("Glaciers carve valleys.", "What carves valleys?"),
        ("Copper conducts heat.", "Which metal conducts heat?"),
    ),
    "xquad/xquad.de.json": _xquad(
        ("Gletscher formen Täler.", "Was formt Täler?"),
        ("Kupfer leitet Wärme.", "Welches Metall leitet Wärme?"),
    ),
    "xquad/xquad.zh.json": _xquad(
        ("冰川塑造山谷。", "什么塑造山谷？"), ("铜能导热。", "哪种金属导热？")
    ),
}


@pytest.fixture
def benchmark_folder(tmp_path):
    for name, content in FILES.items():
        path = tmp_path / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content), encoding="utf-8")
    return tmp_path / "data"


@pytest.fixture
def suites(benchmark_folder):
    return {suite.name: suite for suite in load_suites(benchmark_folder)}
