"""A diagram, nested steps, and memories recalled together. The other links find themselves."""

from config.demo.sample import DATA, item
from fernery import Client

_CHECKLIST = "Get the ferry ready for a gale in three steps."
_STEPS = [
    "Before a gale, move the ferry to the inner side of the pier.",
    "Before a gale, double the ferry's mooring lines and hang out every fender.",
    "Before a gale, chalk the cancelled ferry crossings on the harbour board.",
]
_QUESTIONS = ["When does the ferry leave?", "How much honey do the bees make?"]
_TIMES = 3


def fill(client: Client) -> None:
    source = (DATA / "power.dot").read_text(encoding="utf-8")
    diagram = item(source, days_ago=1, subject="power", title="The power grid", kind="diagram")
    client.call("memory_add", **diagram, pinned=True)

    rules = [
        item(text, days_ago=80, subject="ferry", type="procedural")
        for text in [_CHECKLIST, *_STEPS]
    ]
    checklist, *steps = client.call("memory_add_many", items=rules).data["results"]
    for step in steps:
        client.call("memory_nest", id=step["id"], parent=checklist["id"])

    for question in _QUESTIONS * _TIMES:
        client.call("memory_recall", query=question, k=4)
