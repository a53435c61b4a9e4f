import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from orgs.models import Claim, Question, Verification
from tests.pages.conftest import client_of
from tests.support.claims import LAUNCH, WHEN, claim_in, preview, read

LISTS = ["org_questions", "org_claims", "org_disagreements", "org_bridges", "org_verification"]


@pytest.fixture
def url(acme):
    return lambda route, *uids: reverse(route, args=[acme.uid, *uids])


def test_asking_and_approving(acme, url, sam, eve):
    eve.share("The Heron launch is <b>on</b> 14 March.", "Engineering")
    asker, approver = client_of(sam), client_of(eve)
    form = {"question": WHEN, "departments": acme["Engineering"].uid, "budget": 5, "days": 7}
    assert "less than or equal to 90" in asker.post(url("org_questions"), form | {"days": 91}).text
    assert "Waiting for a person" in asker.post(url("org_questions"), form, follow=True).text

    uid = Question.objects.get().uid
    assert WHEN in approver.get(reverse("dashboard")).text
    assert "&lt;b&gt;on" in approver.get(url("org_question", uid)).text
    (claim,) = preview(eve, {"id": uid})
    reply = {"approve": claim["id"], "shown": claim["id"]}
    assert "What has left" in approver.post(url("org_question_reply", uid), reply, follow=True).text
    page = asker.get(url("org_question", uid)).text
    assert "Authorised by eve@example.com" in page
    assert url("org_claim", claim["id"]) not in page
    assert client_of(acme.owner).get(url("org_question", uid)).status_code == 404
    assert asker.get(url("org_claim", claim["id"])).status_code == 404


def test_rolling_up_verifying_and_retracting(acme, url, sam, eve):
    sam.share(LAUNCH, "Sales")
    uid, web, verifier = claim_in(sam, "Sales")["id"], client_of(sam), client_of(eve)
    page = web.post(f"{url('org_claim_new')}?rests_on={uid}", {"to": acme.uid}, follow=True)
    assert page.text.count("<foreignObject") == 3
    top = Claim.objects.latest("pk").uid
    graph = verifier.get(url("org_claim", top)).text.partition('<svg width="912"')[2]
    assert "Not named" in graph
    assert "sam@" not in graph.partition("Who would add")[0]

    web.post(url("org_claim", uid), {"question": WHEN, "verifier": "eve@example.com"})
    request = {"id": Verification.objects.get().uid}
    assert verifier.post(url("org_verification"), request | {"answer": " "}).status_code == 400
    verifier.post(url("org_verification"), request | {"answer": "Pi day"})
    assert "Pi day" in web.get(url("org_verification")).text
    web.post(url("org_verification"), request | {"verdict": "agrees"})
    assert read(sam, top)["support"] == 2
    assert LAUNCH in web.get(url("org_claim_retract", uid)).text
    assert "Retracted" in web.post(url("org_claim_retract", uid), follow=True).text
    assert read(sam, top)["support"] == 1

    form = {"text": "Heron will slip.", "to": acme.uid, "due_at": "2999-01-01"}
    assert "Prediction" in web.post(url("org_claim_new"), form, follow=True).text
    settle = url("org_claim_settle", Claim.objects.latest("pk").uid)
    assert "Confirmed" in web.post(settle, {"outcome": "held"}, follow=True).text


def test_lists_are_closed_to_outsiders_and_cost_the_same_when_longer(url, sam, head, outsider):
    web, stranger = client_of(head), client_of(outsider)

    def grow(day):
        sam.share(f"The Heron launch is on {day} March.", "Sales", author=f"Rep {day}")
        head.share(f"The Heron launch is on {day} May.", "Commercial", author=f"Rep {day}")
        sam.call("memory_ask_depts", question=WHEN, departments=["Commercial"])
        with CaptureQueriesContext(connection) as queries:
            assert {web.get(url(route)).status_code for route in LISTS} == {200}
        return len(queries)

    assert {web.get(url(route)).status_code for route in LISTS} == {200}
    assert grow(2) == grow(3)
    assert {stranger.get(url(route)).status_code for route in LISTS} == {404}
    assert (
        web.get(url("org_claims"), {"query": "\0", "entity": "\0x", "kind": "\0"}).status_code
        == 200
    )
