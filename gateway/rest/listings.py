"""`/api/v1/listings/`."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request

from core.arguments import parse_arguments
from core.schema import schema_of
from gateway.encoding import json_response
from gateway.rest.listing_shapes import (
    ListingSerializer,
    Marked,
    PreviewData,
    ReleaseSerializer,
    Reported,
    ReviewSerializer,
    preview_data,
)
from gateway.rest.resource import Resource, request_body
from marketplace import browsing
from marketplace.access import account_of, visible_listing
from marketplace.models import Listing
from marketplace.publishing import releasing, sources
from marketplace.publishing.arguments import Confirmed, Marks, Proposal
from marketplace.quality import moderation, reviews

_SEARCH = [
    OpenApiParameter(name, str, description=field.description or "")
    for name, field in browsing.Search.model_fields.items()
]
_ALSO_NEEDED = {
    "destroy": ("delete",),
    "marks": ("read", "write"),
    **dict.fromkeys(("preview", "create", "preview_version", "publish_version"), ("read",)),
}


class Listings(Resource):
    queryset = Listing.objects.none()
    serializer_class = ListingSerializer

    def capabilities(self, method: str) -> list[str]:
        return ["manage", *_ALSO_NEEDED.get(self.action_map.get(method.lower(), ""), ())]

    @extend_schema(parameters=_SEARCH)
    def list(self, request: Request) -> HttpResponse:
        """Search the listings that are public, or for your organisations. Contents are not read."""
        asked = {k: v for k, v in request.GET.items() if v and k not in ("page", "page_size")}
        wanted = parse_arguments(browsing.Search, asked)
        return self.page_of(browsing.search(account_of(self.admitted.caller), wanted))

    @extend_schema(responses=ListingSerializer(many=True))
    @action(detail=False)
    def mine(self, request: Request) -> HttpResponse:
        """List your own listings, whatever their visibility and status."""
        return self.page_of(browsing.own_listings(account_of(self.admitted.caller)))

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read a listing: its counts, size and teasers."""
        return self.one(browsing.figured(self._listing(id)))

    @extend_schema(request=request_body(Marks), responses={200: schema_of(Marked)})
    @action(detail=False, methods=["post"])
    def marks(self, request: Request) -> HttpResponse:
        """Mark facts and rules as impersonal, or clear the mark: by id, collection or topics."""
        wanted = parse_arguments(Marks, self.arguments())
        changed = sources.mark(caller=self.admitted.caller, marks=wanted)
        return json_response(Marked(changed=changed))

    @extend_schema(
        operation_id="listings_preview",
        request=request_body(Proposal),
        responses={200: schema_of(PreviewData)},
    )
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> HttpResponse:
        """Show exactly what a new listing would make public, with the scan's findings."""
        return self._preview(None)

    @extend_schema(request=request_body(Confirmed))
    def create(self, request: Request) -> HttpResponse:
        """Publish what was previewed. 409 if it has changed since."""
        return self._publish(None)

    @extend_schema(
        operation_id="listings_preview_version",
        request=request_body(Proposal),
        responses={200: schema_of(PreviewData)},
    )
    @action(detail=True, methods=["post"], url_path="preview")
    def preview_version(self, request: Request, id: str) -> HttpResponse:
        """Show what the listing's next version would make public."""
        return self._preview(id)

    @extend_schema(responses=ReleaseSerializer(many=True))
    @action(detail=True, serializer_class=ReleaseSerializer)
    def versions(self, request: Request, id: str) -> HttpResponse:
        """List a listing's versions, newest first."""
        return self.page_of(self._listing(id).releases.order_by("-number"))

    @extend_schema(request=request_body(Confirmed), responses={201: ListingSerializer})
    @versions.mapping.post
    def publish_version(self, request: Request, id: str) -> HttpResponse:
        """Publish the previewed version or details. An unpublished listing is offered again."""
        return self._publish(id)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def unpublish(self, request: Request, id: str) -> HttpResponse:
        """Stop offering a listing. Installed copies stay."""
        return self.one(browsing.figured(releasing.unpublish(caller=self.admitted.caller, uid=id)))

    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Erase a listing with its versions and ratings. Installed copies stay."""
        releasing.delete_listing(caller=self.admitted.caller, uid=id)
        return HttpResponse(status=204)

    @extend_schema(responses=ReviewSerializer(many=True))
    @action(detail=True, serializer_class=ReviewSerializer)
    def ratings(self, request: Request, id: str) -> HttpResponse:
        """List a listing's ratings, newest first."""
        return self.page_of(reviews.reviews_of(self._listing(id)))

    @extend_schema(request=request_body(reviews.Rating), responses=ReviewSerializer)
    @action(detail=True, methods=["post"], serializer_class=ReviewSerializer)
    def rating(self, request: Request, id: str) -> HttpResponse:
        """Rate a listing that you installed. This replaces your earlier rating."""
        rating = parse_arguments(reviews.Rating, self.arguments())
        return self.one(reviews.rate(caller=self.admitted.caller, uid=id, rating=rating))

    @extend_schema(responses={204: None})
    @rating.mapping.delete
    def withdraw_rating(self, request: Request, id: str) -> HttpResponse:
        """Withdraw your rating."""
        reviews.withdraw_rating(caller=self.admitted.caller, uid=id)
        return HttpResponse(status=204)

    @extend_schema(request=request_body(moderation.Complaint), responses={201: schema_of(Reported)})
    @action(detail=True, methods=["post"])
    def report(self, request: Request, id: str) -> HttpResponse:
        """Report a listing, or a comment on it, to this server's moderators."""

        def make(complaint: moderation.Complaint) -> Any:
            made = moderation.report(caller=self.admitted.caller, uid=id, complaint=complaint)
            return Reported(id=made.uid)

        return self.create_once(moderation.Complaint, make)

    def _listing(self, uid: str) -> Listing:
        return visible_listing(account_of(self.admitted.caller), uid)

    def _preview(self, uid: str | None) -> HttpResponse:
        proposal = parse_arguments(Proposal, self.arguments())
        shown = releasing.preview(caller=self.admitted.caller, proposal=proposal, listing=uid)
        return json_response(preview_data(shown))

    def _publish(self, uid: str | None) -> HttpResponse:
        def make(proposal: Confirmed) -> Any:
            made = releasing.publish(caller=self.admitted.caller, proposal=proposal, listing=uid)
            return ListingSerializer(browsing.figured(made)).data

        return self.create_once(Confirmed, make)
