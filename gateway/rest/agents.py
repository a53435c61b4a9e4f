"""`/api/v1/agents/`. An agent is named by its id or its name."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from agents_app.models import Agent
from agents_app.services import agents
from agents_app.services import keys as agent_keys
from agents_app.services.arguments import AgentChanges, McpServer, NewAgent, NewAgentKey
from core.arguments import parse_arguments
from core.schema import schema_of
from gateway.encoding import json_response
from gateway.idempotency import run_once
from gateway.rest.keys import CreatedKeySerializer, KeySerializer
from gateway.rest.resource import Resource, request_body
from memory.shapes import Deleted


@extend_schema_field({"type": "array", "items": schema_of(McpServer)})
class McpServersField(serializers.JSONField):
    pass


class AgentSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)
    space = serializers.CharField(source="space.uid", read_only=True)
    status = serializers.CharField(read_only=True, help_text="active or paused")
    mcp_servers = McpServersField(read_only=True)

    class Meta:
        model = Agent
        fields = read_only_fields = [
            *("id", "name", "role", "capabilities", "mcp_servers", "space", "status"),
            *("created_at", "paused_at"),
        ]


class Agents(Resource):
    queryset = Agent.objects.none()
    serializer_class = AgentSerializer
    lookup_value_regex = "[^/]+"

    def capabilities(self, method: str) -> list[str]:
        erases = self.action_map.get(method.lower()) == "destroy"
        return ["manage", "delete"] if erases else ["manage"]

    def list(self, request: Request) -> HttpResponse:
        """List the agents, by name."""
        return self.page_of(agents.list_agents(self.admitted.caller))

    @extend_schema(request=request_body(NewAgent))
    def create(self, request: Request) -> HttpResponse:
        """Make an agent, with an empty memory and no keys."""

        def make(wanted: NewAgent) -> Any:
            made = agents.create_agent(caller=self.admitted.caller, **wanted.model_dump())
            return AgentSerializer(made).data

        return self.create_once(NewAgent, make)

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read an agent."""
        return self.one(self._agent(id))

    @extend_schema(request=request_body(AgentChanges))
    def partial_update(self, request: Request, id: str) -> HttpResponse:
        """Change an agent. Its keys follow its capabilities from their next request."""
        changes = parse_arguments(AgentChanges, self.arguments()).model_dump()
        return self.one(agents.update_agent(caller=self.admitted.caller, agent=id, **changes))

    @extend_schema(responses={200: schema_of(Deleted)})
    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Erase an agent with its memories, keys, grants, offers and conversations."""
        count = agents.delete_agent(caller=self.admitted.caller, agent=id)
        return json_response(Deleted(deleted=count))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, id: str) -> HttpResponse:
        """Stop an agent from calling and from answering. It keeps everything."""
        return self._switch(agents.pause_agent, id)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, id: str) -> HttpResponse:
        """Let a paused agent call and answer again."""
        return self._switch(agents.resume_agent, id)

    @extend_schema(responses=KeySerializer(many=True))
    @action(detail=True, serializer_class=KeySerializer)
    def keys(self, request: Request, id: str) -> HttpResponse:
        """List an agent's keys that are no wider than this one, newest first."""
        found = agent_keys.list_agent_keys(self.admitted.caller, self._agent(id))
        return self.page_of(found.select_related("space__agent"))

    @extend_schema(request=request_body(NewAgentKey), responses={201: CreatedKeySerializer})
    @keys.mapping.post
    def create_key(self, request: Request, id: str) -> HttpResponse:
        """Make a key for an agent. Left out, its collection and expiry are this key's own."""

        def make(wanted: NewAgentKey) -> Any:
            caller = self.admitted.caller
            key, secret = agent_keys.create_agent_key(caller=caller, agent=id, **dict(wanted))
            return CreatedKeySerializer(key, context={"secret": secret}).data

        return self.create_once(NewAgentKey, make)

    @extend_schema(parameters=[OpenApiParameter("key_id", str, "path")])
    @action(detail=True, methods=["delete"], url_path="keys/(?P<key_id>[^/]+)")
    def revoke_key(self, request: Request, id: str, key_id: str) -> HttpResponse:
        """Revoke an agent's key. It stays in the list, and its next request is refused."""
        agent_keys.revoke_agent_key(caller=self.admitted.caller, agent=self._agent(id), uid=key_id)
        return HttpResponse(status=204)

    def _agent(self, given: str) -> Agent:
        return agents.find_agent(self.admitted.caller, given)

    def _switch(self, service: Callable[..., Agent], given: str) -> HttpResponse:
        def switch() -> Any:
            return AgentSerializer(service(caller=self.admitted.caller, agent=given)).data

        return json_response(run_once(self.admitted, self.request.path.rstrip("/"), {}, switch))
