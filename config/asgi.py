"""The web process: `uvicorn config.asgi:application`."""

import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_pages = get_asgi_application()

from gateway.asgi import Gateway  # noqa: E402 (it needs the apps loaded)
from operations.asgi import Observed  # noqa: E402

application = Observed(Gateway(_pages))
