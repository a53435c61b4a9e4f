"""`GET /api/v1/me/`: what any key may know of itself."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from typing_extensions import TypedDict

from agents_app.models import Agent
from core.caller import CAPABILITIES
from core.schema import schema_of
from fernery import __version__
from gateway.encoding import json_response
from gateway.rest.resource import Resource


class OwnAgent(TypedDict):
    id: str
    name: str
    role: str


class Identity(TypedDict):
    space: str
    agent: OwnAgent | None
    capabilities: list[str]
    collection: str | None
    version: str


class Me(Resource):
    @property
    def paginator(self) -> None:
        return None

    def capabilities(self, method: str) -> list[str]:
        return []

    @extend_schema(operation_id="me", responses={200: schema_of(Identity)})
    def list(self, request: Request) -> HttpResponse:
        """This key's space, capabilities and agent, with the role that its owner gave it."""
        caller = self.admitted.caller
        agent = Agent.objects.filter(pk=caller.agent_id or 0).first()
        identity = Identity(
            space=caller.space.uid,
            agent=OwnAgent(id=agent.uid, name=agent.name, role=agent.role) if agent else None,
            capabilities=[name for name in CAPABILITIES if name in caller.capabilities],
            collection=caller.collection,
            version=__version__,
        )
        return json_response(identity)
