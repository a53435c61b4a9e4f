"""Settings, URLs, ASGI, Celery, and the commands that run the server."""
