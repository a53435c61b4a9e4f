"""The billing page of an account or, given `org`, of an organisation that the person owns."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps

from django.conf import settings
from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from accounts.models import User
from billing import ceiling, plans
from billing.models import Holder
from core import limits
from core.caller import Caller
from core.errors import Conflict, NotFound, RateLimited, Unavailable
from core.pages import page
from core.pages.views import View
from orgs import reach
from orgs.pages.frame import render_in
from orgs.reach import Standing


@dataclass(frozen=True, slots=True)
class Payer:
    holder: Holder
    standing: Standing | None = None

    def path(self, suffix: str = "") -> str:
        if self.standing:
            return reverse(f"org_billing{suffix}", args=[self.standing.organisation.uid])
        return reverse(f"billing{suffix}")

    def url(self, suffix: str = "") -> str:
        return settings.PUBLIC_URL + self.path(suffix)


def billing_page(view: Callable[[HttpRequest, Payer], HttpResponse]) -> View:
    @page
    @wraps(view)
    def wrapper(request: HttpRequest, caller: Caller, org: str | None = None) -> HttpResponse:
        if not settings.BILLING:
            raise NotFound("This server has no billing.")
        if org is None:
            payer = Payer(User.objects.get(pk=caller.user_id or 0))
        else:
            standing = reach.standing(caller, org)
            standing.require_owner()
            payer = Payer(standing.organisation, standing)
        try:
            return view(request, payer)
        except (Conflict, RateLimited, Unavailable) as error:
            messages.error(request, error.message)
            return _show(request, payer, status=error.status)

    return wrapper


@billing_page
@require_safe
def show(request: HttpRequest, payer: Payer) -> HttpResponse:
    return _show(request, payer)


@billing_page
@require_POST
def checkout(request: HttpRequest, payer: Payer) -> HttpResponse:
    from billing.payments.sessions import checkout_url

    _pace(request)
    return _leave(request, checkout_url(payer.holder, back=payer.url(), done=payer.url("_return")))


@billing_page
@require_POST
def portal(request: HttpRequest, payer: Payer) -> HttpResponse:
    from billing.payments.sessions import portal_url

    _pace(request)
    return _leave(request, portal_url(payer.holder, done=payer.url("_return")))


@billing_page
@require_safe
def come_back(request: HttpRequest, payer: Payer) -> HttpResponse:
    """A person is often back before the webhook is. Being here proves nothing: Stripe is asked."""
    from billing.payments.syncing import sync

    if (plan := plans.row_of(payer.holder)).customer:
        try:
            _pace(request)
            sync(plan.pk)
        except (RateLimited, Unavailable):
            said = "Stripe could not be asked just now. What you changed there will show shortly."
            messages.warning(request, said)
    return redirect(payer.path())


def _show(request: HttpRequest, payer: Payer, *, status: int = 200) -> HttpResponse:
    from billing.payments.mirror import price_label

    plan, standing = plans.row_of(payer.holder), payer.standing
    context = {
        "plan": plan,
        "name": plans.name_of(plan),
        "is_running": plan.status in plans.RUNNING,
        "is_owing": plan.status in plans.OWING,
        "grace_ends": plans.grace_ends(plan),
        "grace_days": settings.PAYMENT_GRACE_DAYS,
        "fill": ceiling.fill_of(payer.holder),
        "price": price_label(settings.STRIPE_SEAT_PRICE if standing else settings.STRIPE_PRICE),
        "checkout_path": payer.path("_checkout"),
        "portal_path": payer.path("_portal"),
    }
    if standing:
        context["members"] = standing.organisation.members.count()
        return render_in(request, standing, "billing/organisation.html", context, status=status)
    return render(request, "billing/account.html", context, status=status)


def _leave(request: HttpRequest, url: str) -> HttpResponse:
    """Not a redirect: `form-action 'self'` forbids one, and Stripe's pages may have any domain."""
    response = render(request, "billing/leaving.html", {"url": url})
    response["Refresh"] = f"0; url={url}"
    return response


def _pace(request: HttpRequest) -> None:
    """Stripe limits the whole installation's rate, which one person must not use up."""
    key = f"billing:{request.user.pk}"
    cache.add(key, 0, timeout=60)
    with suppress(ValueError):  # The minute ended just now.
        if cache.incr(key) > limits.STRIPE_VISITS_A_MINUTE:
            raise RateLimited("That was too many tries. Wait a minute.", retry_after=60)
