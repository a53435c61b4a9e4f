"""Who opens which pages, so that between them they see all."""

from urllib.parse import urlsplit

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client
from django.urls import Resolver404, resolve, reverse

from accounts.models import User
from accounts.services import owner_setup_link
from accounts.services.addresses import mark_confirmed
from tests.support.connectors import App
from tests.walk import routes

PASSWORD = "fiddlehead unfurling"
MISSING = "/nowhere/"
WITH_A_QUERY = [
    *("/app/search/?q=blue", "/app/ask/?q=What+is+blue", "/app/timeline/?entity=Ines"),
    "/manual/search/?q=recall",
]
NOT_PAGES = """
account_download account_export agent_pause api-export attachment attachment_thumbnail
billing_checkout billing_portal billing_return canvas_grant canvas_place canvas_revoke chats
conflict_settle decision_dismiss draft_recording draft_retry draft_upload github_callback
github_login google_callback google_login graph_around graph_overview graph_path graph_search
healthz job_cancel job_load job_private job_retry listing_rate map_attach map_branch map_delete
map_edit map_export map_export_progress map_nest map_panel map_pin map_search map_top map_trail
mark_memory memory_attach memory_diagram memory_dismiss memory_feedback memory_pin
mfa_download_recovery_codes mfa_index mfa_list_webauthn mfa_login_webauthn oauth_mcp_resource
oauth_register oauth_resource oauth_revoke oauth_server oauth_token offer_answer oidc_login
openid_connect_callback org_agent_assign org_agent_withdraw org_billing_checkout org_billing_portal
org_billing_return org_claim_settle org_department_answering org_invitation_revoke
org_question_reply share_mark share_renew skill_assign skill_export skill_file skill_new_preview
skill_preview skill_review skill_starter socialaccount_connections socialaccount_login_cancelled
source_polling source_refresh stripe_webhook upkeep_start upload upload_progress
account_reset_password_from_key_done companion_inject
"""
"""Buttons, fragments, files and redirects."""
NEED_A_PASSKEY = "mfa_edit_webauthn mfa_remove_webauthn mfa_reauthenticate_webauthn"
"""`tests/signin` has a browser with one."""


def tours(world):
    """Each visitor's cookies and pages."""
    every = [route for route in routes.routes(world.ids) if not route.takes_a_key]
    public = [route.address for route in every if route.kind == "ANYONE"]
    public.append(urlsplit(owner_setup_link()).path)
    yield _tour(Client(), [*public, _confirmation(world.outsider.user), MISSING])

    ids = world.ids
    own = [route.address for route in every if route.kind not in ("ANYONE", "VISIT", "OPERATOR")]
    own += [f"/in/{ids[space]}/app/" for space in ("agent_space", "department_space")]
    own += ["/marketplace/", f"/marketplace/{ids['their_listing']}/", "/accounts/logout/"]
    own += [reverse("org_member_remove", args=[ids["org"], ids["teammate"]])]
    own += [*WITH_A_QUERY, App(world.owner).link(resource=None)]
    yield _tour(_signed_in(world.owner.user), own)
    yield from _with_a_second_factor()


def admin_tour(world):
    """Its other pages are made by the same templates. Once there is staff, set-up has ended."""
    staff = _signed_in(User.objects.create_superuser("root@example.com"))
    memory = world.owner.user.space.memories.first().pk
    admin = ["", "status/", "memory/memory/", f"memory/memory/{memory}/open/"]
    admin += [f"accounts/user/{world.owner.user.pk}/change/"]
    return staff.cookies, [f"/admin/{each}" for each in admin]


def not_visited(world, visits):
    seen = {_name(address) for _, addresses in visits for address in addresses}
    pages = {
        route.name
        for route in routes.routes(world.ids)
        if not route.takes_a_key and route.kind != "OPERATOR"
    }
    return pages - seen - {*NOT_PAGES.split(), *NEED_A_PASSKEY.split()}


def _name(address):
    try:
        return resolve(urlsplit(address).path).url_name
    except Resolver404:
        return None


def _signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def _tour(client, addresses):
    """Those that answer this visitor with a whole page."""
    replies = ((address, client.get(address)) for address in addresses)
    return client.cookies, [
        address
        for address, reply in replies
        if (reply.status_code == 200 or address == MISSING)
        and reply.getvalue().lstrip()[:15].lower() == b"<!doctype html>"
    ]


def _confirmation(user):
    address = EmailAddress.objects.create(user=user, email=user.email)
    return reverse("account_confirm_email", args=[EmailConfirmationHMAC(address).key])


def _with_a_second_factor():
    user = User.objects.create_user("ines@example.com", PASSWORD)
    mark_confirmed(user)
    inside = Client()
    inside.post(reverse("account_login"), {"login": user.email, "password": PASSWORD})
    TOTP.activate(user, generate_totp_secret())
    RecoveryCodes.activate(user)
    names = "account account_change_password account_email account_reauthenticate"
    names += " mfa_reauthenticate mfa_deactivate_totp mfa_view_recovery_codes"
    yield _tour(inside, [reverse(name) for name in names.split()])

    halfway = Client()
    halfway.post(reverse("account_login"), {"login": user.email, "password": PASSWORD})
    yield _tour(halfway, [reverse("mfa_authenticate")])

    user.refresh_from_db()
    given = [user_pk_to_url_str(user), default_token_generator.make_token(user)]
    forgetful = Client()
    form = forgetful.get(reverse("account_reset_password_from_key", args=given)).url
    yield _tour(forgetful, [form])
