"""The socket that the page listens on, and the address at which a browser finds it."""

import errno
import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import ifaddr
import uvicorn
from starlette.types import ASGIApp

from ..model.errors import RelationsError
from .access import Access, LastingToken, Token

USUAL_PORT = 8741  # the Petit's dashboard has 8765
_ANY_PORT = 0


def listen(where: str | None, token: Token) -> tuple[socket.socket, Access]:
    """Only a link that lasts needs a port that does. Any other leaves that port free."""
    usual = "127.0.0.1", USUAL_PORT if isinstance(token, LastingToken) else _ANY_PORT
    host, port = usual if where is None else _host_and_port(where)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise _taken(host, port, token) from error
        raise RelationsError(
            f"Can't listen on {host}:{port}: {error}. Give an address of this computer."
        ) from error
    bound_to, port = listener.getsockname()[:2]
    address = ip_address(bound_to)
    reached_at = _address_at_home() if address.is_unspecified else host
    return listener, Access(reached_at, port, token, is_open_to_network=not address.is_loopback)


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Until Ctrl-C. Requests are not logged, as the first one holds the token."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, proxy_headers=False
    )
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _taken(host: str, port: int, token: Token) -> RelationsError:
    text = f"Port {port} is taken. Give another, such as --listen 127.0.0.1:{USUAL_PORT + 1}."
    if isinstance(token, LastingToken):
        running = Access("localhost" if host in ("0.0.0.0", "::") else host, port, token)
        text += f" If it is this page that is running there already, its link is {running.link}"
    return RelationsError(text)


def _host_and_port(where: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(f"//{where}")
        if parts.hostname and parts.port is not None and parts.netloc == where:
            return parts.hostname, parts.port
    raise RelationsError(f"--listen takes HOST:PORT, such as 0.0.0.0:{USUAL_PORT}, not {where!r}.")


def _address_at_home() -> str:
    """Home routers mostly give out 192.168.*, where Docker and VPNs take 172.* and 10.*."""
    held = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    addresses = [ip_address(ip) for ip in held if isinstance(ip, str)]  # IPv6 comes as a tuple
    usable = [str(ip) for ip in addresses if not ip.is_loopback and not ip.is_link_local]
    usable.sort(key=lambda ip: (not ip.startswith("192.168."), not ip.startswith("10.")))
    return usable[0] if usable else socket.gethostname()
