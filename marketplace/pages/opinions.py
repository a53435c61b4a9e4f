"""Rating a listing, and reporting it or a comment on it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.arguments import parse_arguments, storable
from core.caller import Caller
from core.pages import errors_on, page, submitted
from marketplace.access import visible_listing
from marketplace.pages.browsing import render_listing
from marketplace.pages.forms import RatingForm, ReportForm
from marketplace.quality import moderation, reviews


@page
def rate(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    listing = visible_listing(caller.user_id, uid)
    if request.method != "POST":
        return redirect("listing", uid)
    if "withdraw" in request.POST:
        reviews.withdraw_rating(caller=caller, uid=uid)
        messages.success(request, "Your rating is withdrawn.")
        return redirect("listing", uid)
    reviews.require_rater(caller.user_id, listing)
    form = RatingForm(request.POST)
    if form.is_valid():
        with errors_on(form):
            rating = parse_arguments(reviews.Rating, form.cleaned_data)
            reviews.rate(caller=caller, uid=uid, rating=rating)
            messages.success(request, "Your rating is saved.")
            return redirect("listing", uid)
    return render_listing(request, listing, form)


@page
def report(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    listing = visible_listing(caller.user_id, uid)
    about = storable(request.GET.get("review", "")) or None
    review = moderation.reported_comment(listing, about) if about else None
    form = ReportForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            complaint = parse_arguments(moderation.Complaint, form.cleaned_data | {"review": about})
            moderation.report(caller=caller, uid=uid, complaint=complaint)
            messages.success(request, "Reported. This server's moderators will look at it.")
            return redirect("listing", uid)
    context = {"listing": listing, "review": review, "form": form}
    return render(request, "marketplace/report.html", context)
