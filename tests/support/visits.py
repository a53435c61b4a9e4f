"""A space with one of everything, and visits to it at any level."""

import base64

from core import hooks
from core.caller import Caller
from core.visits import Visit
from memory.models import Source
from tests.memory.decisions.cases import FACT, NEW_FACT, decide, restate
from tests.support.ingest import ingest, send
from tests.support.media import picture
from tests.support.memory import work
from tests.support.topics import place

FERRY = "The ferry is blue.\n```dot\ndigraph { quay -> ferry }\n```"
LISBON, PORTO = "Mira lives in Lisbon.", "Mira moved to Porto."


def disagree(person):
    """Two authors' facts are never settled by rule."""
    person.call("memory_add", text=LISBON, author="Ines")
    person.call("memory_add", text=PORTO, author="Rui")
    return person.call("memory_conflicts")["conflicts"][0]["id"]


def flag_decision(person):
    uid = decide(person, premises=[restate(person, FACT)["id"]])
    restate(person, NEW_FACT)
    return uid


def fail_job(person, name="cut.pdf"):
    uid = send(person, b"%PDF-1.7\n1 0 obj", name)["job_id"]
    work()
    return uid


def furnish(person):
    """The ids of what it made, by kind."""
    photo = {"filename": "ferry.png", "data": base64.b64encode(picture()).decode()}
    memory = person.call("memory_add", text=FERRY, attachments=[photo])["id"]
    made = {
        "memory": memory,
        "file": person.call("memory_get", id=memory)["attachments"][0]["id"],
        "conflict": disagree(person),
        "decision": flag_decision(person),
        "run": person.call("memory_maintain", dry_run=True)["job_id"],
        "job": ingest(person, "The quay is north of the town.", "quay.txt")["job_id"],
        "source": Source.objects.get(collection__space=person.caller.space.pk).uid,
    }
    place()
    return made


def let_in(monkeypatch, guest, space, level):
    """As an app would. The prefix of the space's pages."""

    def find(caller, uid):
        if (caller.user_id, uid) != (guest.user.pk, space.uid):
            return None
        visitor = Caller(space, user_id=caller.user_id)
        return Visit(caller=visitor, label="Harbour", back="/app/", level=level, kind="team")

    monkeypatch.setattr(hooks.visits, "_functions", [find, *hooks.visits])
    return f"/in/{space.uid}"
