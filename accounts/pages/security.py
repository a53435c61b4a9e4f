"""The account's Security and Devices tabs."""

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from allauth.usersessions.models import UserSession
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from accounts.signin.devices import device_name
from accounts.signin.factors import passkeys_work
from accounts.signin.social import providers
from core.audit import audit
from core.caller import Caller
from core.errors import NotFound
from core.pages import page


@page
def security(request: HttpRequest, caller: Caller) -> HttpResponse:
    factors = list(Authenticator.objects.filter(user=caller.user_id).order_by("pk"))
    by_type = {each.type: each for each in factors}
    codes = by_type.get(Authenticator.Type.RECOVERY_CODES)
    linked = {each.provider: each for each in SocialAccount.objects.filter(user=caller.user_id)}
    addresses = EmailAddress.objects.filter(user=caller.user_id)
    context = {
        "sends_mail": settings.SENDS_MAIL,
        "confirmed": addresses.filter(verified=True).exists(),
        "app": by_type.get(Authenticator.Type.TOTP),
        "codes": codes,
        "codes_left": len(codes.wrap().get_unused_codes()) if codes else 0,
        "passkeys": [each for each in factors if each.type == Authenticator.Type.WEBAUTHN],
        "passkeys_work": passkeys_work(request),
        "providers": [(each, linked.get(each.id)) for each in providers()],
    }
    return render(request, "account/security.html", context)


@page
def devices(request: HttpRequest, caller: Caller) -> HttpResponse:
    sessions = UserSession.objects.purge_and_list(request.user)
    if request.method == "POST":
        _sign_out(request, [each for each in sessions if not each.is_current()])
        return redirect("devices")
    sessions.sort(key=lambda each: (each.is_current(), each.last_seen_at), reverse=True)
    context = {
        "devices": [(each, device_name(each.user_agent)) for each in sessions],
        "has_others": any(not each.is_current() for each in sessions),
    }
    return render(request, "account/devices.html", context)


def _sign_out(request: HttpRequest, others: list[UserSession]) -> None:
    wanted = request.POST.get("device")
    chosen = [each for each in others if wanted in ("others", str(each.pk))]
    if not chosen and wanted != "others":
        raise NotFound("There is no such device.")
    for each in chosen:
        name = device_name(each.user_agent)
        audit("sign_in.device_signed_out", user_id=each.user_id, subject=name, request=request)
        each.end()
    messages.success(request, f"Signed out {len(chosen)} device{pluralize(len(chosen))}.")
