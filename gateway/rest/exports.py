"""`/api/exports/<token>/<name>`. The signature stands in for a key, so a browser can follow it."""

from django.http import HttpResponseBase
from rest_framework.request import Request

from core.audit import audit
from gateway.rest.base import ApiView
from memory.bundles.reach import READER
from memory.bundles.results import find_result, no_such_result
from memory.files.serving import file_response
from memory.jobs.files import RESULT, open_job_file


class ExportView(ApiView):
    http_method_names = ["get", "head"]

    def authenticate(self, request: Request) -> None:
        pass

    def get(self, request: Request, token: str) -> HttpResponseBase:
        job = find_result(token)
        try:
            file = open_job_file(job, RESULT)
        except FileNotFoundError:
            raise no_such_result() from None
        asker = job.options[READER]["user_id"]
        audit(
            "export.downloaded",
            user_id=asker,
            subject=job.name,
            actor="Whoever had its link",
            request=request._request,
        )
        size, media_type = job.report["size"], job.report["media_type"]
        response = file_response(
            request._request, file, size=size, name=job.name, media_type=media_type
        )
        response["Cache-Control"] = "no-store"
        return response
