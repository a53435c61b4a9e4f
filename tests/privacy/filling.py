"""An account that has used every feature. All that is its own holds `MARK`."""

from dataclasses import dataclass

from django.test import Client
from django.urls import reverse

from accounts.models import User
from accounts.privacy.exporting import start_export
from agents_app.models import Agent
from billing.models import Plan
from marketplace.models import Report
from operations.use.recording import measure, record_use
from orgs.arguments import NewInvitation
from orgs.services.inviting import invite
from tests.support import claims, listings
from tests.support.accounts import Person, make_person
from tests.support.agents import grant, make_agent
from tests.support.bundles import attached
from tests.support.chat import Chat
from tests.support.drafts import start_draft
from tests.support.ingest import ingest, send
from tests.support.memory import work
from tests.support.orgs import make_org
from tests.support.skills import make_skill
from webhooks.models import Webhook

MARK = "quillwort"
EMAIL = "marsh.walker@example.org"
HANDLE = "marshwalker"
SHARED = claims.LAUNCH
PUBLISHED = listings.FERNS[1]


@dataclass
class Filled:
    person: Person
    agent_key: str
    export_url: str


def fill(colleague):
    person = make_person(EMAIL)
    # It hears of all that follows, and no worker sends.
    Webhook.objects.create(user=person.user, url=f"http://127.0.0.1:9/{MARK}", events=[])
    Plan.objects.create(user=person.user, complimentary=True)
    _remember(person)
    scout = _use_agents(person)
    _join_organisations(person, colleague, scout)
    _use_the_marketplace(person, colleague)
    _be_administered(person)
    start_draft(person, f"# {MARK}\n\n1. Stop the {MARK}.\n2. Start it again.\n", f"{MARK}.md")
    started = person.call("memory_export", media=True)
    record_use()
    measure(person.user.pk)
    start_export(user=person.user)
    work()
    url = person.call("memory_job", id=started["job_id"])["report"]["url"]
    send(person, f"An upload about {MARK} that no worker has read.", "waiting.txt")
    return Filled(person, scout.key, url)


def _remember(person):
    labels = {"tags": [MARK], "author": MARK, "metadata": {MARK: MARK}, "collection": MARK}
    files = attached(f"A file on {MARK}".encode(), f"{MARK}.txt")
    uid = person.call("memory_add", text=f"The {MARK} is blue.", attachments=files, **labels)["id"]
    person.call("memory_update", id=uid, text=f"The {MARK} is green.")
    uid = person.call("memory_correct", id=uid, text=f"The {MARK} is red.")["id"]
    decided = {"scenario": f"Paint the {MARK}", "choice": MARK, "collection": MARK}
    person.call("decision_record", premises=[uid], **decided)
    person.call("memory_recall", query=MARK)
    ingest(person, f"# Notes\n\nA page on the {MARK}.", f"{MARK}.md")
    headers = {"Authorization": f"Bearer {person.key}", "Idempotency-Key": MARK}
    added = Client().post(
        "/api/v1/memory_add", {"text": f"Sow {MARK}."}, "application/json", headers=headers
    )
    assert added.status_code == 200, added.text


def _use_agents(person):
    scout, clerk = (make_agent(person, f"{MARK}-{n}", role=f"Mind the {MARK}.") for n in "ab")
    found = scout.call("memory_add", text=f"The scout saw a {MARK}.")["id"]
    grant(scout, clerk)
    grant(clerk, scout, "offer")
    clerk.call("memory_ask_agent", agent=scout.agent.name, query=MARK)
    scout.call("memory_offer_to_agent", id=found, agent=clerk.agent.name, note=MARK)
    Chat(scout).say(f"What of the {MARK}?")
    extras = {"notes.txt": MARK.encode()}
    make_skill(person, f"grow-{MARK}", body=MARK, extras=extras, agents=[scout.agent.name])
    return scout


def _join_organisations(person, colleague, scout):
    alone = make_org(person, f"{MARK} Ltd", {MARK: None})
    alone.owner.share(f"Only the {MARK} firm knows this.", "company")
    invite(caller=person.caller, org=alone.uid, wanted=NewInvitation(email=f"{MARK}@example.com"))
    inviting = make_org(make_person("host@example.com"), "Hosts")
    invite(caller=inviting.owner.caller, org=inviting.uid, wanted=NewInvitation(email=EMAIL))

    acme = make_org(colleague, "Acme", {"Sales": None, "Legal": None})
    acme.join(colleague, "Sales", "owner")
    member = acme.join(person, "Sales")
    acme.assign(scout, "Sales")
    shared = member.call("memory_add", text=SHARED)["id"]
    member.call("memory_share", id=shared, to="Sales")
    member.call("memory_ask_depts", question=f"Who sells {MARK}?", organisation=acme.uid)
    reader = make_agent(colleague, "reader")
    acme.assign(reader, "Sales")
    Chat(reader).say(claims.WHEN)


def _use_the_marketplace(person, colleague):
    mine = listings.make_listing(person, [PUBLISHED], handle=HANDLE, description=MARK)
    listings.install_for(colleague, mine)
    theirs = listings.make_listing(colleague, listings.FERNS[2:], collection="more", title="More")
    listings.install_for(person, theirs)
    work()
    listings.rate(person, theirs, 4, f"Good on {MARK}.")
    Report.objects.create(listing=theirs, reporter=person.user, reason="spam", detail=MARK)


def _be_administered(person):
    staff = Client()
    staff.force_login(User.objects.create_superuser("root@example.com"))
    for row, changed in (
        (person.user, {"email": EMAIL, "is_active": "on"}),
        (person.user.keys.first(), {"name": MARK}),
        (Agent.objects.filter(user=person.user).first().space, {"name": MARK}),
    ):
        name = f"admin:{row._meta.app_label}_{row._meta.model_name}_change"
        assert staff.post(reverse(name, args=[row.pk]), changed).status_code == 302
