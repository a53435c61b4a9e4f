"""An owner with one of everything, and the people who must not see it. Theirs holds `MARK`."""

import base64
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction

from accounts.models import User
from accounts.privacy.exporting import start_export
from accounts.services import invitations, login_link
from agents_app.models import Offer
from memory.models import Collection, Source
from orgs.arguments import NewInvitation
from orgs.models import Claim, Question, Share
from orgs.services.inviting import invite
from tests.support import companion, listings
from tests.support.accounts import Person, make_person
from tests.support.agents import grant, make_agent
from tests.support.chat import Chat
from tests.support.drafts import start_draft
from tests.support.ingest import ingest
from tests.support.media import picture
from tests.support.memory import work
from tests.support.orgs import make_org
from tests.support.skills import make_skill
from tests.support.topics import place
from webhooks.models import Webhook

MARK = "quillwort"
OPEN = "open"
"""The collection that the narrow keys are confined to."""


@dataclass
class World:
    owner: Person
    teammate: Person
    """A plain member of the owner's organisation, in another department."""
    outsider: Person
    ids: dict[str, str]


def build():
    owner, teammate = make_person("owner@example.com"), make_person("teammate@example.com")
    outsider = make_person("outsider@example.net")
    owner.call("memory_add", text="The gate is open.", collection=OPEN)
    scout = make_agent(owner, "scout", role=f"Mind the {MARK}.")
    ids = _memories(owner) | _agents(owner, scout) | _organisation(owner, teammate, scout)
    ids |= _library(owner) | _account(owner)
    work()
    place()
    report = owner.call("memory_job", id=ids["export"])["report"]
    ids["download"] = report["url"].split("/")[-2]
    return World(owner, teammate, outsider, ids)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def _memories(owner):
    photo = {"filename": f"{MARK}.png", "data": base64.b64encode(picture()).decode()}
    text = f"The {MARK} is blue.\n```dot\ndigraph {{ pond -> {MARK} }}\n```"
    memory = owner.call("memory_add", text=text, tags=[MARK], attachments=[photo])["id"]
    other = owner.call("memory_add", text=f"The {MARK} opens at 07:10.", author="Ines")["id"]
    owner.call("memory_add", text=f"The {MARK} opens at 07:40.", author="Rui")
    decided = {"scenario": f"Paint the {MARK}", "choice": MARK, "premises": [memory]}
    return {
        "memory": memory,
        "other": other,
        "file": owner.call("memory_get", id=memory)["attachments"][0]["id"],
        "conflict": owner.call("memory_conflicts")["conflicts"][0]["id"],
        "decision": owner.call("decision_record", **decided)["id"],
        "run": owner.call("memory_maintain")["job_id"],
        "job": ingest(owner, f"A page on the {MARK}.", f"{MARK}.txt")["job_id"],
        "source": Source.objects.get().uid,
        "collection": Collection.objects.get(name="default").uid,
        "export": owner.call("memory_export")["job_id"],
        "space": owner.user.space.uid,
    }


def _agents(owner, scout):
    clerk = make_agent(owner, "clerk")
    found = scout.call("memory_add", text=f"The scout saw a {MARK}.")["id"]
    grant(clerk, scout, "offer")
    scout.call("memory_offer_to_agent", id=found, agent="clerk", note=MARK)
    chat = Chat(scout)
    chat.say(f"What of the {MARK}?")
    return {
        "agent": scout.agent.uid,
        "agent_space": scout.agent.space.uid,
        "agent_key": scout.agent.space.keys.get().uid,
        "grant": grant(scout, clerk).uid,
        "offer": Offer.objects.get().uid,
        "conversation": chat.uid,
    }


def _organisation(owner, teammate, scout):
    acme = make_org(owner, "Acme", {"Sales": None, "Legal": None, "Stores": None})
    seller = acme.join(owner, "Sales", "owner")
    acme.join(teammate, "Legal")
    acme.set_answering("Legal", "closed")
    seller.share(f"The {MARK} launch is on 14 March.", "Sales")
    claim = Claim.objects.get().uid
    seller.call("memory_ask_depts", question=f"Who stocks {MARK}?", departments=["Stores"])
    invited = invite(caller=owner.caller, org=acme.uid, wanted=NewInvitation(email="n@example.com"))
    return {
        "org": acme.uid,
        "department": acme["Sales"].uid,
        "department_space": acme["Sales"].space.uid,
        "project": acme.project("Launch", owner).uid,
        "member": acme.membership(owner).uid,
        "teammate": acme.membership(teammate).uid,
        "assignment": acme.assign(scout, "Sales").uid,
        "invitation": invited.invitation.uid,
        "invitation_token": invited.link.split("/")[-2],
        "share": Share.objects.get().uid,
        "claim": claim,
        "question": Question.objects.get().uid,
    }


def _library(owner):
    extras = {"notes.txt": MARK.encode()}
    skill = make_skill(owner, description=f"Grow {MARK}.", body=MARK, extras=extras)
    draft = start_draft(owner, f"# {MARK}\n\n1. Stop the {MARK}.\n2. Start it.\n", f"{MARK}.md")
    mine = listings.make_listing(owner, [f"Water it well on every dry day, the {MARK}."])
    grower = make_person("grower@example.com")
    theirs = listings.make_listing(grower, title="More ferns")
    installation = listings.install_for(owner, theirs)
    work()
    grower.call("memory_add", text="Ferns like shade.", collection="ferns", impersonal=True)
    listings.publish(grower, theirs)
    return {
        "skill": skill.uid,
        "draft": draft,
        "listing": mine.uid,
        "their_listing": theirs.uid,
        "installation": installation.uid,
    }


def _account(owner):
    webhook = Webhook.objects.create(user=owner.user, url=f"http://127.0.0.1:9/{MARK}", events=[])
    tried = {"at": "2026-01-01T00:00:00Z", "ms": 3, "status": 500, "error": ""}
    webhook.deliveries.create(type="memory.created", data={}, status="failed", attempts=[tried])
    User.objects.create_user("late@example.com")
    return {
        "key": owner.user.keys.filter(space=owner.user.space).get().uid,
        "webhook": webhook.uid,
        **companion.admin_rows(owner, MARK),
        "account_export": start_export(user=owner.user).uid,
        "link": login_link(email="late@example.com").split("/")[-2],
        "sign_up_token": invitations.invite(email="guest@example.com").link.split("/")[-2],
    }
