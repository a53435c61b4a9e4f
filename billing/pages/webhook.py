from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt

from core.errors import FerneryError


@csrf_exempt
def stripe_webhook(request: HttpRequest) -> HttpResponse:
    """Stripe sends an event again, for days, until the answer is 2xx."""
    if not settings.BILLING:
        raise Http404
    if request.method != "POST":
        return HttpResponse(status=405, headers={"Allow": "POST"})
    from billing.payments.events import receive

    try:
        receive(request.body, request.headers.get("Stripe-Signature", ""))
    except FerneryError as error:
        return HttpResponse(error.message, content_type="text/plain", status=error.status)
    return HttpResponse(status=204)
