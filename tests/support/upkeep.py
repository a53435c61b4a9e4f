"""Runs of consolidation, and a few conversations to run them on."""

from memory.models import Derivation, Memory, Revision
from tests.support.memory import work

KILN = [
    ("Mira", "Hi Tomas! How are you?"),
    ("Tomas", "Great, thanks! I repaired the kiln in the old boathouse."),
    ("Mira", "I glazed twelve stoneware bowls for the harbour market."),
    ("Tomas", "Wow, that sounds amazing!"),
]
PEANUTS = "I am allergic to peanuts."


def maintain(person, **arguments):
    started = person.call("memory_maintain", **arguments)
    work()
    run = person.call("memory_maintain", id=started["job_id"])
    assert (run["status"], run["error"]) == ("done", None)
    return run


def talk(person, turns, *, thread="chat", at="2024-03-01T10:00:00Z", **arguments):
    messages = [{"author": author, "content": text} for author, text in turns]
    said = person.call(
        "memory_add_conversation", messages=messages, thread=thread, at=at, **arguments
    )
    return [result["id"] for result in said["results"]]


def repeat(person, text, *, author="Mira", days=(1, 2, 3)):
    """The same words on several days of April."""
    return [
        talk(person, [(author, text)], thread=f"{text} {day}", at=f"2024-04-{day:02}T09:00:00Z")[0]
        for day in days
    ]


def made(person, kind, **arguments):
    return person.call("memory_list", kinds=[kind], **arguments)["items"]


def texts(person, kind, **arguments):
    return [memory["text"] for memory in made(person, kind, **arguments)]


def state():
    """Every row that is the truth."""
    fields = [field.attname for field in Memory._meta.concrete_fields if not field.generated]
    return [
        list(rows)
        for rows in (
            Memory.objects.order_by("pk").values(*fields),
            Revision.objects.order_by("pk").values(),
            Derivation.objects.order_by("pk").values(),
        )
    ]
