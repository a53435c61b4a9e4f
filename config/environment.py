"""Typed readers of `FERNERY_*` variables. A bad value becomes one line that names the variable."""

import ipaddress
import os
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from django.core.exceptions import ImproperlyConfigured

PREFIX = "FERNERY_"


class BadSetting(ImproperlyConfigured):
    """Values that may hold a password are never repeated in the message."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{PREFIX}{name} {problem}.")


def text(name: str, default: str = "") -> str:
    """An empty variable counts as unset."""
    return os.environ.get(PREFIX + name, "").strip() or default


def integer(name: str, default: int, *, minimum: int = 0) -> int:
    value = text(name, str(default))
    if not (value.isascii() and value.isdigit() and len(value) < 19 and int(value) >= minimum):
        raise BadSetting(name, f"must be a whole number, {minimum} or more, not {value!r}")
    return int(value)


def choice(name: str, *options: str) -> str:
    """The first option is the default."""
    value = text(name, options[0])
    if value.lower() not in options:
        raise BadSetting(name, f"must be one of {', '.join(options)}, not {value!r}")
    return value.lower()


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def path(name: str, default: Path) -> Path:
    return Path(os.path.expanduser(text(name) or default)).resolve()  # noqa: PTH111


def http_url(name: str) -> str:
    value = text(name)
    if value and not _has_host(value, "http", "https"):
        raise BadSetting(name, "must be an address that starts with http:// or https://")
    return value.rstrip("/")


def networks(name: str) -> list[str]:
    try:
        return [str(ipaddress.ip_network(each, strict=False)) for each in words(name)]
    except ValueError:
        raise BadSetting(name, "must list addresses or networks, such as 172.16.0.0/12") from None


def origins(name: str) -> list[str]:
    """Bare addresses, or `*`."""
    listed = [each.lower().rstrip("/") for each in words(name)]
    for each in listed:
        if each != "*" and not (_has_host(each, "http", "https") and each.count("/") == 2):
            raise BadSetting(name, "must list bare addresses, such as https://app.example.com")
    return listed


def origin(name: str) -> str:
    """A scheme, a host and perhaps a port."""
    value = http_url(name).lower()
    parts = urlsplit(value)
    if parts.path or parts.query or parts.fragment or "@" in parts.netloc:
        raise BadSetting(name, "must be a bare address, such as https://memory.example.com")
    return value


def redis_url(name: str) -> str:
    value = text(name)
    if value and not _is_redis_url(value):
        raise BadSetting(
            name, "must look like redis://host:6379/0, rediss://host:6379/0 or unix:///path?db=0"
        )
    return value


def database(name: str) -> dict[str, str]:
    """libpq's connection parameters; none if the variable is unset."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    if not (value := text(name)):
        return {}
    try:
        parameters = conninfo_to_dict(value)
    except (ProgrammingError, UnicodeError):
        parameters = {}
    if not parameters.get("dbname"):
        raise BadSetting(name, "must look like postgresql://user:password@host:5432/database")
    return {key: str(item) for key, item in parameters.items()}


def _has_host(url: str, *schemes: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _is_redis_url(url: str) -> bool:
    on_socket = url.startswith("unix://")
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    if not (parts.path if on_socket else _has_host(url, "redis", "rediss")):
        return False
    in_path = "" if on_socket else parts.path.strip("/")
    number = parse_qs(parts.query).get("db", [in_path or "0"])[0]
    return number.isascii() and number.isdigit()
