"""`/api/v1/skills/`. A skill is named by its id or its name."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request

from core import limits
from core.arguments import A, parse_arguments
from gateway.encoding import json_response
from gateway.idempotency import run_once
from gateway.rest.resource import Resource, request_body
from gateway.rest.skill_shapes import (
    ImportSerializer,
    SkillSerializer,
    VersionSerializer,
    WholeSkillSerializer,
    WholeVersionSerializer,
)
from skills import arguments, downloads, services
from skills.format import SkillFiles, read_skills
from skills.models import Skill
from skills.services.assigning import with_agents
from skills.services.versions import get_version

_VERSION = OpenApiParameter("version", int, description="The newest, if omitted.")


class Skills(Resource):
    queryset = Skill.objects.none()
    serializer_class = WholeSkillSerializer
    lookup_value_regex = "[^/]+"

    @extend_schema(responses=SkillSerializer)
    def list(self, request: Request) -> HttpResponse:
        """List the account's skills and those of its organisations, by name."""
        self.serializer_class = SkillSerializer  # type: ignore[assignment]
        caller = self.admitted.caller
        return self.page_of(with_agents(caller, services.list_skills(caller)))

    @extend_schema(request=request_body(arguments.NewSkill))
    def create(self, request: Request) -> HttpResponse:
        """Make a skill."""

        def make(wanted: arguments.NewSkill) -> Any:
            made = services.create_skill(
                caller=self.admitted.caller,
                files=wanted.applied_to(SkillFiles()),
                **wanted.model_dump(include={"organisation", "agents", "note"}),
            )
            return self._shown(made)

        return self.create_once(arguments.NewSkill, make)

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read a skill, with its SKILL.md and the list of its extra files."""
        return json_response(self._shown(self._skill(id)))

    @extend_schema(request=request_body(arguments.SkillChanges))
    def partial_update(self, request: Request, id: str) -> HttpResponse:
        """Save a new version. What is left out stays."""
        wanted, skill = parse_arguments(arguments.SkillChanges, self.arguments()), self._skill(id)
        base = wanted.base or skill.version
        files = wanted.applied_to(services.read_files(skill, base))
        saved = services.save_version(
            caller=self.admitted.caller, skill=skill, files=files, base=base, note=wanted.note
        )
        return json_response(self._shown(saved))

    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Erase a skill with all its versions."""
        services.delete_skill(caller=self.admitted.caller, skill=id)
        return HttpResponse(status=204)

    @extend_schema(request=request_body(arguments.Import), responses={201: ImportSerializer})
    @action(detail=False, methods=["post"], url_path="import")
    def import_skills(self, request: Request) -> HttpResponse:
        """Add the skills in a zip, or one SKILL.md: all of them, or none."""

        def make(wanted: arguments.Import) -> Any:
            results = services.import_skills(
                caller=self.admitted.caller,
                skills=read_skills(wanted.data.rewound().read(limits.SKILL_ZIP_BYTES + 1)),
                organisation=wanted.organisation,
                replace=wanted.replace,
            )
            return ImportSerializer({"results": results}).data

        return self.create_once(arguments.Import, make)

    @extend_schema(parameters=[_VERSION], responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def export(self, request: Request, id: str) -> HttpResponse:
        """Download a skill as a zip."""
        return downloads.zip_download(self._skill(id), self._query(arguments.AnyVersion).version)

    @extend_schema(
        parameters=[OpenApiParameter("path", str, required=True), _VERSION],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    @action(detail=True)
    def file(self, request: Request, id: str) -> HttpResponse:
        """Download one of a skill's files."""
        wanted = self._query(arguments.OneFile)
        return downloads.file_download(self._skill(id), wanted.version, wanted.path)

    @extend_schema(responses=VersionSerializer(many=True))
    @action(detail=True, serializer_class=VersionSerializer)
    def versions(self, request: Request, id: str) -> HttpResponse:
        """List a skill's versions, newest first."""
        return self.page_of(services.list_versions(self._skill(id)))

    @extend_schema(
        parameters=[OpenApiParameter("number", int, "path")], operation_id="skill_version"
    )
    @action(
        detail=True,
        url_path="versions/(?P<number>[0-9]{1,9})",
        serializer_class=WholeVersionSerializer,
    )
    def one_version(self, request: Request, id: str, number: str) -> HttpResponse:
        """Read one version."""
        return self.one(get_version(self._skill(id), int(number)))

    @extend_schema(request=request_body(arguments.OneVersion))
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, id: str) -> HttpResponse:
        """Save an earlier version's contents as a new one."""
        number = parse_arguments(arguments.OneVersion, self.arguments()).version
        return self._change(services.restore_version, id, number=number)

    @extend_schema(request=request_body(arguments.OneVersion))
    @action(detail=True, methods=["post"])
    def activate(self, request: Request, id: str) -> HttpResponse:
        """Approve the version of an installed skill that you have read."""
        version = parse_arguments(arguments.OneVersion, self.arguments()).version
        return self._change(services.activate_skill, id, version=version)

    @extend_schema(request=request_body(arguments.Assignment))
    @action(detail=True, methods=["post"])
    def assign(self, request: Request, id: str) -> HttpResponse:
        """Say which of your agents have a skill. The rest lose it."""
        agents = parse_arguments(arguments.Assignment, self.arguments()).agents
        return self._change(services.assign_skill, id, agents=agents)

    def _skill(self, given: str) -> Skill:
        return services.find_skill(self.admitted.caller, given)

    def _query(self, model: type[A]) -> A:
        return parse_arguments(model, self.request.query_params.dict())

    def _shown(self, skill: Skill) -> Any:
        own = with_agents(self.admitted.caller, Skill.objects.filter(pk=skill.pk))
        return WholeSkillSerializer(own.first() or self._skill(skill.uid)).data

    def _change(self, service: Callable[..., Skill], given: str, **wanted: Any) -> HttpResponse:
        def change() -> Any:
            return self._shown(service(caller=self.admitted.caller, skill=given, **wanted))

        return json_response(run_once(self.admitted, self.request.path.rstrip("/"), wanted, change))
