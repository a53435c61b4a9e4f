from django.urls import path

from core.pages import Waiting, waiting
from orgs.claims.pages import claims, questions, verification
from orgs.claims.pages.waiting import matters
from orgs.pages.frame import Tab, tabs

_ROUTES = [
    ("questions/", questions.question_list, "org_questions"),
    ("questions/<slug:uid>/", questions.question, "org_question"),
    ("questions/<slug:uid>/reply/", questions.reply, "org_question_reply"),
    ("claims/", claims.claim_list, "org_claims"),
    ("claims/new/", claims.new_claim, "org_claim_new"),
    ("claims/disagreements/", claims.disagreements, "org_disagreements"),
    ("claims/bridges/", claims.bridges, "org_bridges"),
    ("claims/<slug:uid>/", claims.claim, "org_claim"),
    ("claims/<slug:uid>/retract/", claims.retract, "org_claim_retract"),
    ("claims/<slug:uid>/settle/", claims.settle, "org_claim_settle"),
    ("verification/", verification.requests, "org_verification"),
]
urlpatterns = [path(f"app/orgs/<str:org>/{to}", view, name=name) for to, view, name in _ROUTES]

tabs += [
    Tab(label="Questions", route="org_questions", order=40),
    Tab(label="Claims", route="org_claims", order=50),
    Tab(label="Verification", route="org_verification", order=60),
]
waiting.add(Waiting(find=matters, order=150))
