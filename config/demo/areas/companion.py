"""Three days of a coding agent's work on the ferry's booking site."""

from typing import Any

from config.demo.sample import TAG, ago
from fernery import Client

_REPOSITORY = "repo/example.com/harbour/booking"
_STEPS = ["ruff check .", "pytest", "make deploy"]
_WORK = [
    (
        "Let a booking hold a bicycle",
        "booking/fares.py",
        "fare_for",
        "A bicycle now costs half a fare.",
    ),
    ("Show the last crossing in winter", "booking/times.py", "crossings", "Winter ends at 18:40."),
    ("Refund a cancelled crossing", "booking/refunds.py", "refund", "Refunds go to the same card."),
]
_SHORTENED = [
    ("pytest", "tests", 5_200, 410),
    ("git diff", "git", 3_900, 1_150),
    ("rg", "grep", 2_300, 620),
]
_BEFORE = "".join(f"tests/test_fares.py::test_fare_{n:02} PASSED\n" for n in range(40))
_AFTER = "FAILED tests/test_fares.py::test_bicycle - assert 4 == 2\n1 failed, 40 passed in 1.20s\n"


def fill(client: Client) -> None:
    rule = client.call(
        "memory_add",
        text="Keep prices in whole pence, and never in floats.",
        type="procedural",
        collection=_REPOSITORY,
        tags=["mandatory", TAG],
    ).data["id"]
    events: list[dict[str, Any]] = []
    for day, (asked, file, function, outcome) in enumerate(_WORK):
        program, strategy, before, after = _SHORTENED[day]
        shortened = {
            "subject": program,
            "strategy": strategy,
            "tokens_before": before,
            "tokens_after": after,
        }
        uploaded = {"before": _BEFORE + _AFTER, "after": _AFTER} if program == "pytest" else {}
        failure = {"subject": "pytest", "outcome": "OperationalError: no such table: booking_fare"}
        work = {"subject": asked, "outcome": outcome, "files": [file], "steps": _STEPS}
        told: list[dict[str, Any]] = [
            {"kind": "injected", "subject": "at the start", "ids": [rule], "tokens_after": 48},
            {"kind": "compressed", **shortened, **uploaded},
            *[{"kind": "lesson", "signature": "demo", "steps": ["make migrate"], **failure}]
            * (day < 2),
            {"kind": "work", "anchors": [f"fn:{file}#{function}"], **work},
        ]
        events += [
            each | {"id": f"demo-{day}-{n}", "at": ago(3 - day)} for n, each in enumerate(told)
        ]
    client.call("companion_report", repository=_REPOSITORY, events=events)
    for memory in list(client.memories(collection=_REPOSITORY, source="companion")):
        client.call("memory_update", id=memory["id"], tags=[*{*memory["tags"], TAG}])
