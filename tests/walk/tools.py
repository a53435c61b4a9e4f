"""Calls of every tool. A new tool fails the walk until it has one here."""

import base64

from tests.support.companion import SHOP
from tests.support.media import picture

OWNER_CANNOT = {
    *("memory_ask_agent", "memory_ask_agents", "memory_offer_to_agent", "memory_import"),
    *("memory_claim_settle", "memory_question_reply"),
}
"""Refused even to the owner here: they need an agent's key, a bundle, a prediction or a seat."""


def calls(ids):
    """Each is a tool, its arguments, and whether they name something that is the owner's alone."""
    note = {"data": base64.b64encode(b"A note.").decode(), "filename": "note.txt", "wait": 0}
    image = {"data": base64.b64encode(picture()).decode(), "filename": "a.png"}
    asked, memory = {"query": "What is blue, and when is the launch?"}, {"id": ids["memory"]}
    shop = {"repository": SHOP}
    searches = {
        **dict.fromkeys(["memory_answer", "memory_context", "memory_recall"], asked),
        **dict.fromkeys(["memory_gather", "memory_recall_image"], asked),
        **{name: {} for name in ("memory_list", "memory_stats", "memory_conflicts")},
        "memory_graph": {},
        "memory_asof": {"as_of": "2999-01-01"},
        "memory_export": {"wait": 0},
    }
    harmless = searches | {
        "memory_add": {"text": "A note."},
        "memory_add_many": {"items": [{"text": "A note."}]},
        "memory_add_conversation": {"messages": [{"role": "user", "content": "Hello."}]},
        "memory_add_image": image | {"caption": "A lawn"},
        **dict.fromkeys(["memory_ingest", "memory_ingest_media", "memory_import"], note),
        "memory_maintain": {"dry_run": True, "wait": 0},
        "memory_history": {"entity": "Ines"},
        "decision_recall": {"situation": "Paint", "include_all": True},
        "memory_ask_agents": asked,
        "companion_context": shop | {"starting": True, "prompt": "Why does pytest fail?"},
        "companion_report": shop
        | {"events": [{"id": "1", "kind": "snapshot", "at": "2026-01-01"}]},
        "companion_anchors": shop,
        "memory_ask_depts": {"question": "When is the launch?"},
        **{name: {} for name in ("memory_describe", "memory_offers", "skill_list", "memory_org")},
        **{name: {} for name in ("memory_org_activity", "memory_claims", "memory_questions")},
    }
    owners = [
        *(
            (name, given | {"spaces": [ids["department_space"]]})
            for name, given in searches.items()
        ),
        *((f"memory_{verb}", memory) for verb in ("get", "pin", "dismiss", "delete", "history")),
        *((f"memory_{verb}", memory) for verb in ("describe", "open", "explore", "decompose")),
        ("memory_update", memory | {"title": "Mine"}),
        ("memory_correct", memory | {"text": "Mine."}),
        ("memory_feedback", memory | {"helpful": False}),
        ("memory_nest", memory | {"parent": ids["other"]}),
        ("memory_share", memory | {"to": "company"}),
        ("memory_add", {"text": "Mine.", "supersedes": ids["memory"]}),
        ("memory_resolve", {"id": ids["conflict"], "keep": "both"}),
        ("memory_job", {"id": ids["job"]}),
        ("decision_record", {"scenario": "Mine", "choice": "Mine", "premises": [ids["memory"]]}),
        ("decision_outcome", {"id": ids["decision"], "held": False}),
        ("memory_ask_agent", asked | {"agent": ids["agent"]}),
        ("memory_offer_to_agent", memory | {"agent": ids["agent"]}),
        ("memory_offer_resolve", {"id": ids["offer"], "action": "accept"}),
        ("memory_claims", {"id": ids["claim"]}),
        ("memory_claim", {"rests_on": [ids["claim"]], "to": "company"}),
        ("memory_claim_verify", {"id": ids["claim"], "question": "When?"}),
        ("memory_claim_settle", {"id": ids["claim"], "outcome": "held"}),
        ("memory_questions", {"id": ids["question"]}),
        ("memory_question_reply", {"id": ids["question"], "approve": []}),
        ("skill_get", {"name": ids["skill"]}),
    ]
    return [(*each, False) for each in harmless.items()] + [(*each, True) for each in owners]
