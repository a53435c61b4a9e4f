"""Claims and questions for tests."""

from orgs.models import Claim
from tests.support.accounts import make_person
from tests.support.orgs import make_org

DEPARTMENTS = {
    "Commercial": None,
    "Sales": "Commercial",
    "Marketing": "Commercial",
    "Engineering": None,
    "Purchasing": None,
    "Legal": None,
}
LAUNCH = "The Heron launch is on 14 March."
WHEN = "When is the Heron launch?"


def claim_in(member, owner, text=LAUNCH):
    """In full, as that member reads it."""
    items = member.call("memory_claims", limit=100)["items"]
    (uid,) = [each["id"] for each in items if (each["owner"], each["text"]) == (owner, text)]
    return read(member, uid)


def read(member, uid):
    return member.call("memory_claims", id=uid)["claim"]


def answer_of(member, question):
    return member.call("memory_questions", id=question["id"])["answer"]


def preview(member, question):
    return member.call("memory_questions", id=question["id"])["incoming"]["would_leave"]


def approve_all(member, question):
    uids = [claim["id"] for claim in preview(member, question)]
    return member.call("memory_question_reply", id=question["id"], approve=uids)


def texts(claims):
    return [claim["text"] for claim in claims]


def admin_rows(owner):
    company = make_org(make_person("claimant@example.com"), "Claims", {"Sales": None})
    seller = company.join(company.owner, "Sales", "owner")
    seller.share(LAUNCH, "Sales")
    seller.share("The Heron launch is on 21 March.", "Sales", author="Other")
    uid = Claim.objects.filter(organisation=company.organisation).earliest("pk").uid
    company.join(owner)
    seller.call("memory_claim", rests_on=[uid], to="company")
    seller.call("memory_claim_verify", id=uid, question=WHEN)
    seller.call("memory_ask_depts", question=WHEN)
    company.membership(owner).delete()
