"""Settings, URLs, ASGI, Celery, and the commands that run the server."""

import gc

# At Python's default, a starting process walks all that it has imported again and again.
gc.set_threshold(20_000)
