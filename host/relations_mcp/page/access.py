"""Who gets in: whoever has opened the printed link, and only at this computer's own address."""

import os
import secrets
import socket
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from ..model.errors import RelationsError

Refusal = Literal["host", "token", "origin"]

COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow

_TOKEN_BYTES = 24


def _new_token() -> str:
    return secrets.token_urlsafe(_TOKEN_BYTES)


@dataclass(frozen=True)
class RunToken:
    """It ends with this process, and its cookie with the browser."""

    text: str = field(default_factory=_new_token)

    cookie = "relations_run"
    cookie_seconds = None


@dataclass(frozen=True)
class LastingToken:
    """It is read for each request, so that a new one takes effect in a page that is running."""

    path: Path

    cookie = "relations"
    cookie_seconds = COOKIE_SECONDS

    @property
    def text(self) -> str:
        """Empty if the file is missing or cut short."""
        with suppress(OSError, UnicodeError):
            text = self.path.read_text("ascii").strip()
            if len(text) >= _TOKEN_BYTES:
                return text
        return ""

    def keep(self) -> None:
        """It is written again, since a file that has been copied may have lost its mode."""
        self._write(self.text or _new_token())

    def renew(self) -> None:
        self._write(_new_token())

    def _write(self, text: str) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            descriptor, name = tempfile.mkstemp(dir=self.path.parent)  # with mode 600
            with os.fdopen(descriptor, "w") as file:
                file.write(f"{text}\n")
            Path(name).replace(self.path)
        except OSError as error:
            raise RelationsError(
                f"The page's link can't be kept in {self.path}: {error.strerror}. Make its folder "
                "writable, or set PETIT_DATA_DIR."
            ) from error


Token = RunToken | LastingToken


@dataclass(frozen=True)
class Access:
    host: str  # as the link has it
    port: int
    token: Token
    is_open_to_network: bool = False

    @property
    def link(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}/?token={self.token.text}"

    def refusal(self, request: Request) -> Refusal | None:
        host = request.headers.get("host", "")
        if not self._is_our_host(host):
            return "host"
        has_cookie = self._is_token(request.cookies.get(self._cookie))
        if not has_cookie and not self.is_signing_in(request):
            return "token"
        origin = request.headers.get("origin")
        if (origin or request.method == "POST") and origin != f"http://{host}":
            return "origin"
        return None

    def is_signing_in(self, request: Request) -> bool:
        return request.method != "POST" and self._is_token(request.query_params.get("token"))

    def give_cookie(self, request: Request, response: Response) -> None:
        """At each visit, so that a bookmark that is in use never runs out. It holds what the
        request has proved, and never a token that has been made since."""
        is_by_link = self.is_signing_in(request)
        token = request.query_params["token"] if is_by_link else request.cookies.get(self._cookie)
        # Not "strict": a browser would hold that back when the link comes from a QR code reader.
        response.set_cookie(
            self._cookie, token or "", self.token.cookie_seconds, httponly=True, samesite="lax"
        )

    @property
    def _cookie(self) -> str:
        return f"{self.token.cookie}_{self.port}"  # cookies don't tell two ports of one host apart

    def _is_token(self, offered: str | None) -> bool:
        if not offered:
            return False
        return secrets.compare_digest(offered.encode(), self.token.text.encode())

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
