"""Apps, storage, jobs and models. Importing this needs no running service."""

from urllib.parse import urlsplit

import platformdirs

from config import environment
from config.folder import EVERY_INTERFACE, DataFolder
from config.settings.api import API_APPS
from config.settings.billing import BILLING_APPS
from config.settings.pages import PAGE_APPS

_folder = DataFolder.from_environment()
_serving = _folder.serving()

DATA_DIR = _folder.path
MODEL_DIR = environment.path("MODEL_DIR", platformdirs.user_cache_path("fernery") / "models")
RATE_LIMIT = environment.integer("RATE_LIMIT", 12_000)
COMPANION_DAYS = environment.integer("COMPANION_DAYS", 30, minimum=1)
WEBHOOK_DAYS = environment.integer("WEBHOOK_DAYS", 14, minimum=1)
WIRE_DAYS = environment.integer("WIRE_DAYS", 30, minimum=1)
WIRE_EVENTS = environment.integer("WIRE_EVENTS", 100_000, minimum=1)
SIGNUP = environment.choice("SIGNUP", "open", "invite", "closed")
EMBEDDER = environment.text("EMBEDDER", "default")
EMBEDDER_URL = environment.http_url("EMBEDDER_URL")
EMBEDDER_KEY = environment.text("EMBEDDER_KEY")
RERANKER = environment.text("RERANKER", "default")
RERANKER_URL = environment.http_url("RERANKER_URL")
RERANKER_KEY = environment.text("RERANKER_KEY")
LLM_URL = environment.http_url("LLM_URL")
LLM_KEY = environment.text("LLM_KEY")
LLM_MODEL = environment.text("LLM_MODEL")
LLM_TIMEOUT = environment.integer("LLM_TIMEOUT", 60, minimum=1)
LLM_DAILY_TOKENS = environment.integer("LLM_DAILY_TOKENS", 1_000_000)
if LLM_URL and not LLM_MODEL:
    raise environment.BadSetting("LLM_MODEL", "must name a model when FERNERY_LLM_URL is set")
WHISPER = environment.text("WHISPER", "openai/whisper-small")
CLIP = environment.text("CLIP", "openai/clip-vit-base-patch32")
OCR_LANGUAGES = environment.text("OCR_LANGUAGES")
FETCH_ALLOWED_HOSTS = environment.words("FETCH_ALLOWED_HOSTS")
SEARXNG_URL = environment.http_url("SEARXNG_URL")
WORKERS = environment.integer("WORKERS", 2, minimum=1)
BACKUP_BEFORE_MIGRATING = environment.choice("BACKUP_BEFORE_MIGRATING", "on", "off") == "on"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.postgres",
    "core",
    "memory",
    *BILLING_APPS,
    *API_APPS,
    *PAGE_APPS,
    "config",
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "config.urls"
USE_TZ = True
TIME_ZONE = "UTC"

# Addresses

_chosen_url = environment.origin("PUBLIC_URL") or _serving.public_url
PUBLIC_URL = _chosen_url or _serving.local_url


def _host(url: str) -> str:
    name = urlsplit(url).hostname or ""
    return f"[{name}]" if ":" in name else name


# Checking Host keeps a web page from reaching a loopback server by DNS rebinding. A server opened
# to the network cannot know its names unless it is told them.
_named_hosts = environment.words("ALLOWED_HOSTS")
_own_hosts = [_host(PUBLIC_URL), _host(_serving.local_url), "localhost", "127.0.0.1", "[::1]"]
if _serving.host in EVERY_INTERFACE and not (_chosen_url or _named_hosts):
    ALLOWED_HOSTS = ["*"]
else:
    ALLOWED_HOSTS = list(dict.fromkeys(_own_hosts + _named_hosts))
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

_behind_tls = PUBLIC_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _behind_tls
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _behind_tls else None
TRUSTED_PROXIES = environment.networks("TRUSTED_PROXIES") or ["127.0.0.1", "::1"]
MCP_ORIGINS = environment.origins("MCP_ORIGINS")

SECURE_SSL_REDIRECT = _behind_tls
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
# Programs beside the server call these without the proxy.
SECURE_REDIRECT_EXEMPT = [r"^api/(?!docs)", r"^v[123]/", r"^healthz", r"^metrics"]
_hsts = environment.choice("HSTS", "on", "host", "preload", "off")
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _behind_tls and _hsts != "off" else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = _hsts != "host"
SECURE_HSTS_PRELOAD = _hsts == "preload"
# Leaving browsers' preload lists takes months, so only a domain's owner may ask to join them.
SILENCED_SYSTEM_CHECKS = ["security.W021"]

# Storage

ROLE = environment.text("ROLE")
"""Which of the server's own processes this is. Their supervisor sets it."""
PULSE_FILE = environment.text("PULSE_FILE")
DATABASE_POOL = environment.integer("DATABASE_POOL", 20, minimum=2)

_direct, _pooler = environment.database("DATABASE_URL"), environment.database("PGBOUNCER_URL")
if _pooler and not _direct:
    raise environment.BadSetting("PGBOUNCER_URL", "needs FERNERY_DATABASE_URL beside it")
# Migrations, backups and exports need sessions of their own, and open only a few.
_is_pooled = bool(_pooler) and ROLE == "web"
_database = _pooler if _is_pooled else _direct or _folder.database
DATABASE_NAME = (_direct or _folder.database)["dbname"]
"""The same in every process, however it reaches the database. It marks our counts in Redis."""
if not _is_pooled:
    # Compiling a plan costs more than any of our queries takes to run.
    _database["options"] = f"-c jit=off {_database.get('options', '')}".strip()
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _database.pop("dbname"),
        "USER": _database.pop("user", ""),
        "PASSWORD": _database.pop("password", ""),
        "HOST": _database.pop("host", ""),
        "PORT": _database.pop("port", ""),
        "DISABLE_SERVER_SIDE_CURSORS": _is_pooled,
        "OPTIONS": {
            "connect_timeout": 5,
            "application_name": "fernery",
            # A host that vanishes closes nothing, and a call would wait for it for hours.
            "keepalives_idle": 5,
            "keepalives_interval": 5,
            "tcp_user_timeout": 15_000,
            **_database,
            # Django's default of None makes psycopg ignore `prepare=True`.
            "prepare_threshold": 5,
            # A caller waits `timeout` seconds for a connection, then gets 503. Giving up on a
            # reconnection early keeps its back-off from outlasting the outage.
            "pool": {
                "min_size": 1,
                "max_size": DATABASE_POOL,
                "timeout": 5,
                "reconnect_timeout": 5,
            },
        },
    }
}

REDIS_URL = environment.redis_url("REDIS_URL") or _folder.redis_url
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": "fernery",
        "OPTIONS": {"socket_timeout": 1, "socket_connect_timeout": 1},
    }
}
CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "gateway.sockets.layer.Layer",
        "CONFIG": {"hosts": [{"address": REDIS_URL}], "prefix": "fernery"},
    }
}

# Last, so that a bad setting above leaves no folder behind.
SECRET_KEY = environment.text("SECRET_KEY") or _folder.secret()
