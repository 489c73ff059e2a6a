"""Who gets in: whoever has opened the printed link, and only at this computer's own address."""

import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

Refusal = Literal["host", "token", "origin"]

_COOKIE_SECONDS = 30 * 24 * 3600  # so that a phone keeps it; it ends with the server anyway


@dataclass(frozen=True)
class Access:
    host: str  # as the link has it
    port: int
    is_open_to_network: bool = False
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def link(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}/?token={self.token}"

    def refusal(self, request: Request) -> Refusal | None:
        host = request.headers.get("host", "")
        if not self._is_our_host(host):
            return "host"
        if not self.is_signing_in(request) and not self._is_token(
            request.cookies.get(self._cookie)
        ):
            return "token"
        origin = request.headers.get("origin")
        if (origin or request.method == "POST") and origin != f"http://{host}":
            return "origin"
        return None

    def is_signing_in(self, request: Request) -> bool:
        return request.method != "POST" and self._is_token(request.query_params.get("token"))

    def sign_in(self) -> Response:
        """The token moves to a cookie, and out of the address bar."""
        response = RedirectResponse("/", 303)
        # Not "strict": a browser would hold that back when the link comes from a QR code reader.
        response.set_cookie(
            self._cookie, self.token, _COOKIE_SECONDS, httponly=True, samesite="lax"
        )
        return response

    @property
    def _cookie(self) -> str:
        return f"relations_{self.port}"  # cookies don't tell two ports of one host apart

    def _is_token(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), self.token.encode())

    def _is_our_host(self, header: str) -> bool:
        """Any other name may be a stranger's site that has been pointed at this computer."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        with suppress(ValueError):
            return ip_address(name).is_loopback or self.is_open_to_network
        names = {"localhost", self.host.lower()}
        if self.is_open_to_network:
            computer = socket.gethostname().lower()
            names |= {computer, f"{computer}.local"}
        return name in names
