"""A form as a tool's arguments: its `file` is `data`, and its other fields are themselves."""

from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError

from core import limits
from core.arguments import storable
from core.errors import InvalidArgument, TooLarge
from core.uploads import Upload
from gateway.failures import body_too_large

MEDIA_TYPE = "multipart/form-data"


def is_form(request: HttpRequest) -> bool:
    return request.content_type == MEDIA_TYPE and "boundary" in (request.content_params or ())


def form_arguments(request: HttpRequest) -> dict[str, Any]:
    try:
        fields, files = request.POST, request.FILES
    except MultiPartParserError as error:
        raise InvalidArgument(f"The multipart body cannot be read: {error}") from None
    except (RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent):
        raise TooLarge("The fields are too large. Send a file as a part with a filename.") from None
    arguments: dict[str, Any] = {
        name: values if len(values) > 1 else values[0] for name, values in fields.lists()
    }
    if "file" in arguments:
        raise InvalidArgument("file: send it as a part with a filename, like curl -F file=@PATH.")
    if files and (list(files) != ["file"] or len(files.getlist("file")) > 1):
        raise InvalidArgument("Send one file a call, in a part named 'file'. A zip can hold many.")
    for file in files.getlist("file"):
        if "data" in arguments:
            raise InvalidArgument("Give data or a file, not both.")
        if (file.size or 0) > limits.UPLOAD_BYTES:
            raise body_too_large()
        assert file.file
        arguments["data"] = Upload(file.file, storable(file.name))
    return arguments
