"""Who may use each route. A new route fails the walk until it is entered here.

An entry is the route's name, then what fills its address: names in `World.ids`, or plain values.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from django.urls import URLResolver, get_resolver, reverse

from gateway.mem0.urls import UNSUPPORTED

ANYONE = """
home, manual, manual_page api, manual_search, privacy, healthz, api-docs, marketplace,
publisher owner, listing listing, set_up_owner none, sign_in_by_link link, api-export download,
sign_up_by_invitation sign_up_token, invitation invitation_token, account_login, account_logout,
account_signup, account_inactive, account_deleted, account_email_verification_sent,
account_confirm_email none, account_reset_password, account_reset_password_done,
account_reset_password_from_key_done, account_reset_password_from_key 1 none, mfa_index,
mfa_authenticate, mfa_list_webauthn, mfa_login_webauthn, socialaccount_connections,
socialaccount_login_cancelled, github_login, github_callback, google_login, google_callback,
oidc_login, openid_connect_callback, oauth_resource, oauth_mcp_resource, oauth_server,
oauth_authorize, oauth_register, oauth_token, oauth_revoke, stripe_webhook
"""
"""Open without signing in, or to whoever holds the secret in the address."""

SELF = """
account, devices, account_reauthenticate, account_change_password, account_set_password,
account_email, mfa_reauthenticate, mfa_activate_totp, mfa_deactivate_totp, mfa_view_recovery_codes,
mfa_generate_recovery_codes, mfa_download_recovery_codes, mfa_reauthenticate_webauthn,
mfa_add_webauthn, mfa_edit_webauthn 1, mfa_remove_webauthn 1, account_privacy, account_export,
account_delete, account_audit, use, billing, billing_checkout, billing_portal, billing_return,
keys, key_new, webhooks, webhook_new, dashboard, search, memories, upload, upload_progress, sources,
jobs, transfer, timeline, conflicts, conflicts_automatic, conflicts_settled, settings, ask,
decisions, upkeep, upkeep_start, upkeep_settings, map, map_top, map_search, map_export, graph,
graph_overview, graph_search, diagnostics, spaces, agents, agent_new, offers, canvas, canvas_grant,
canvas_revoke, canvas_place, wire, chats, orgs, org_new, shared, drafts, draft_recording, skills,
skill_new, skill_new_preview, skill_import, skill_starter write-tests, my_listings, publish, marks,
installations, listing_rate their_listing, listing_report their_listing,
listing_install their_listing,
api-document, api-tool memory_list, api-mcp-tool memory_list, api-trace, api-otlp, api-keys-list,
api-collections-list, api-sources-list, api-agents-list, api-grants-list, api-orgs-list,
api-skills-list, api-skills-import-skills, api-webhooks-list, api-listings/installed-list,
api-listings-list, api-listings-marks, api-listings-mine, api-listings-preview,
api-listings-rating their_listing, api-listings-ratings their_listing,
api-listings-report their_listing, api-install-list their_listing, api-me-list, api-mem0-ping,
api-mem0-add, api-mem0-search, api-mem0-list, api-mem0-all, api-mem0-batch, api-mem0-entities,
api-mem0-entity user ana, api-mem0-feedback, companion, companion_journal, companion_proposals
"""
"""For anyone who is signed in, or has a key, on what is their own."""

PRIVATE = """
key_rotate key, key_revoke key, account_download account_export, webhook webhook,
webhook_edit webhook, webhook_rotate webhook, webhook_delete webhook, memory memory,
memory_edit memory, memory_pin memory, memory_feedback memory, memory_delete memory,
memory_correct memory, memory_dismiss memory, memory_attach memory, memory_detach memory file,
memory_diagram memory 1, memory_share memory, share_mark memory, mark_memory space memory, job job,
job_load job, job_private job, job_cancel job, job_retry job, source_refresh source,
source_polling source, source_delete source, attachment file, attachment_thumbnail file,
conflict_settle conflict, decision decision, decision_dismiss decision, decision_delete decision,
upkeep_run run, upkeep_undo run, map_branch memory, map_trail memory, map_export_progress export,
map_panel memory, map_edit memory, map_pin memory, map_delete memory, map_nest memory,
map_attach memory, graph_around memory, graph_path memory other, agent agent, agent_edit agent,
agent_pause agent, agent_delete agent, agent_key_new agent, agent_key_revoke agent agent_key,
agent_grant_new agent, agent_grant_revoke agent grant, offer_answer offer, chat agent,
conversation agent conversation, conversation-delete agent conversation, share_renew share,
share_withdraw share, draft draft, draft_edit draft, draft_retry draft, draft_discard draft,
draft_upload draft, skill skill, skill_edit skill, skill_preview skill, skill_assign skill,
skill_review skill, skill_delete skill, skill_versions skill, skill_export skill,
skill_file skill notes.txt,
installation installation, installation_review installation,
installation_update installation, installation_uninstall installation,
org_question org question, org_question_reply org question, org_claim org claim,
org_claim_retract org claim, org_claim_settle org claim, org_project org project,
api-file file, api-keys-detail key, api-keys-rotate key, api-collections-detail collection,
api-sources-detail source, api-sources-refresh source, api-agents-detail agent,
api-agents-keys agent, api-agents-pause agent, api-agents-resume agent,
api-agents-revoke-key agent agent_key, api-grants-detail grant, api-skills-detail skill,
api-skills-activate skill, api-skills-assign skill, api-skills-export skill, api-skills-file skill,
api-skills-one-version skill 1, api-skills-restore skill, api-skills-versions skill,
api-listings/installed-detail installation, api-listings/installed-differences installation,
api-listings/installed-review installation,
api-webhooks-detail webhook, api-webhooks-deliveries webhook,
api-webhooks-resend webhook, api-webhooks-rotate webhook, api-webhooks-test webhook,
api-mem0-one memory, api-mem0-history memory, companion_proposal proposal, companion_output output,
companion_inject memory
"""
"""The owner's alone."""

PUBLISHED = "api-listings-detail listing, api-listings-versions listing"
"""Anyone with a key reads it, and only its publisher changes it."""

PUBLISHERS = """
listing_publish listing, listing_unpublish listing, listing_delete listing,
api-listings-preview-version listing, api-listings-unpublish listing
"""
"""Others know that the listing exists, so they are told that they may not."""

MEMBERS = """
org org, org_activity org, org_questions org, org_claims org, org_claim_new org,
org_disagreements org, org_bridges org, org_verification org, org_department org department,
org_projects org, org_members org, org_agents org, org_settings org,
api-orgs-detail org, api-org-departments-list org, api-org-departments-detail org department,
api-org-projects-list org, api-org-members-list org,
api-org-members-detail org member, api-org-agents-list org, api-org-agents-detail org assignment
"""
"""Any member may look. To others the organisation does not exist."""

MANAGERS = """
org_delete org, org_department_new org, org_department_edit org department,
org_department_answering org department, org_department_remove org department, org_project_new org,
org_project_edit org project, org_project_delete org project, org_invite org, org_member org member,
org_member_edit org member, org_member_remove org member, org_invitation_revoke org invitation,
org_agent org assignment, org_agent_assign org assignment, org_agent_withdraw org assignment,
org_billing org, org_billing_checkout org, org_billing_portal org, org_billing_return org,
api-org-projects-detail org project, api-org-invitations-list org,
api-org-invitations-detail org invitation
"""

OPERATOR = "status, metrics"
"""With every route of the admin."""

UNNAMED = {"api/docs", "^(?:api/|v1/traces)", "privacy/", "admin/login/", UNSUPPORTED}
"""Second spellings of open routes, and the API's 404s."""

_KINDS = ("ANYONE", "SELF", "PRIVATE", "PUBLISHED", "PUBLISHERS", "MEMBERS", "MANAGERS", "OPERATOR")
_LEFT_OUT_OF_ADMIN = ("login", "logout", "status", "app_list")
_VISIT = "in/<slug:space>/"


class Route(NamedTuple):
    name: str
    kind: str
    address: str

    @property
    def takes_a_key(self):
        return self.name.startswith("api-") and self.kind != "ANYONE"


def patterns(within=None, prefix="") -> Iterator[tuple[str, str | None]]:
    """The pattern and name of everything in the URLconf."""
    for each in get_resolver().url_patterns if within is None else within:
        if isinstance(each, URLResolver):
            yield from patterns(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern), each.name


def _entries():
    for kind in _KINDS:
        for entry in globals()[kind].split(","):
            yield kind, *entry.split()


def unknown():
    """What is in the URLconf or in the tables, and not in both. A visit's routes mirror others."""
    named = {pattern: name and name.replace("-bare", "") for pattern, name in patterns()}
    ours = {
        named[pattern.removeprefix(_VISIT)] or pattern
        for pattern, name in named.items()
        if name == "status" or not pattern.startswith("admin/")
    }
    return (ours | {"admin/login/"}) ^ ({name for _, name, *_ in _entries()} | UNNAMED)


def routes(ids):
    """With each visit's twin in the owner's agent's space and department, and the admin."""
    visitable = {p.removeprefix(_VISIT) for p, _ in patterns() if p.startswith(_VISIT)}
    visitable = {name for pattern, name in patterns() if pattern in visitable}
    for kind, name, *fillers in _entries():
        address = reverse(name, args=[ids.get(each, each) for each in fillers])
        yield Route(name, kind, address)
        for space in ("space", "agent_space", "department_space") if name in visitable else ():
            yield Route(name, "VISIT", f"/in/{ids[space]}{address}")
    for pattern, name in patterns():
        if pattern.startswith("admin/") and name and name not in _LEFT_OUT_OF_ADMIN:
            yield Route(name, "OPERATOR", "/" + re.sub("<[^>]+>", "1", pattern))
