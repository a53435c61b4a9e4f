"""The socket that a server command listens on."""

import errno
import socket

from config.server.console import StartError


def bind(host: str, port: int) -> socket.socket:
    """We own the socket, so that callers queue, and are not refused, while the web restarts."""
    if not host:
        # To `bind`, it means every interface: too much to grant to an unset shell variable.
        raise StartError("--host is empty. Give an address, such as 127.0.0.1 or 0.0.0.0.")
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, TypeError) as error:
        listener.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise StartError(f"Port {port} is in use on {host}. Choose another --port.") from None
        reason = getattr(error, "strerror", error)
        raise StartError(f"Cannot listen on {host} port {port}: {reason}.") from None
    return listener
