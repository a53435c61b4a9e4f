"""Which addresses a user may have the server connect to."""

import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from core.errors import InvalidArgument, Unavailable

_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Registered as public, but inside Azure it is the host's own agent.
_AZURE_HOST = IPv4Address("168.63.129.16")


class Refused(InvalidArgument):
    """The address is not public, and the operator has not allowed its host."""


def is_public(address: str) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner is None:
            return ip in _UNICAST and ip.is_global
        ip = inner
    return ip.is_global and not ip.is_multicast and ip != _AZURE_HOST


def is_allowed(host: str, port: int, allowed: Collection[str]) -> bool:
    name = host.lower().rstrip(".")
    written = f"[{name}]" if ":" in name else name
    return any(entry.lower() in (name, written, f"{written}:{port}") for entry in allowed)


def resolve(host: str, port: int) -> list[str]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or error.errno == socket.EAI_NONAME:
            raise InvalidArgument(f"There is no host named {host}. Check the address.") from None
        raise Unavailable(f"The name {host} could not be looked up. Try again later.") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def checked_addresses(host: str, port: int, allowed: Collection[str]) -> list[str]:
    """Judges what the name resolves to, so no spelling of an address gets past."""
    addresses = resolve(host, port)
    if not is_allowed(host, port, allowed) and not all(map(is_public, addresses)):
        raise Refused(
            f"{host} is a loopback, private or otherwise non-public address, so it is not fetched. "
            "The operator can allow it in FERNERY_FETCH_ALLOWED_HOSTS."
        )
    return addresses
