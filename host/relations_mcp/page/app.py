"""The served page. A view is a GET, and each of its forms is a POST to the same address."""

import hmac
import secrets
import threading
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from ..language import NAMES, Language, language, preferred
from ..model.errors import RelationsError
from ..service.corrections import Corrections, Report, Trouble
from ..service.overview import NotFoundError, Scope
from . import views
from .access import COOKIE_SECONDS, Access
from .address import Address
from .forms import Failure, Form
from .render import Renderer

_LANGUAGE_COOKIE = "relations_language"
_RECEIPTS_KEPT = 50
_NAME_LENGTH = 16  # of a receipt
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # under "no-referrer" a form would send no Origin
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Receipt(NamedTuple):
    action: str
    report: Report


def application(scope: Scope, access: Access, lang: str | None = None) -> Starlette:
    site = _Site(scope, access, lang)
    return Starlette(
        routes=[Route("/{view:path}", site.answer, methods=["GET", "POST"])],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=site.guard)],
    )


class _Site:
    def __init__(self, scope: Scope, access: Access, lang: str | None) -> None:
        self._scope = scope
        self._access = access
        self._lang = lang
        self._corrections = Corrections(scope)
        self._changing = threading.Lock()
        self._salt = secrets.token_bytes()  # so that the name of a receipt tells nothing
        self._receipts: dict[str, Receipt] = {}

    async def guard(
        self, request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if refusal := self._access.refusal(request):
            renderer = Renderer(None, self._language(request))
            html = renderer.document("locked", refusal=refusal, access=self._access)
            response = _html(renderer, html, 403)
        elif self._access.is_signing_in(request):
            response = RedirectResponse("/", 303)  # which takes the token out of the address bar
            if self._lang:  # it outranks the switch of an earlier day
                response.delete_cookie(_LANGUAGE_COOKIE)
        else:
            response = await call_next(request)
        if not refusal:
            self._access.give_cookie(request, response)
        response.headers.update(_HEADERS)
        return response

    async def answer(self, request: Request) -> Response:
        if request.method != "POST":
            return await run_in_threadpool(self._show, request)
        async with request.form(max_files=0) as form:
            sent = [(name, str(value)) for name, value in form.multi_items()]
        return await run_in_threadpool(self._change, request, sent)

    def _change(self, request: Request, sent: list[tuple[str, str]]) -> Response:
        try:
            here = _address(request)
            form = Form.of(sent)
        except NotFoundError:
            return Response(status_code=400)
        # Each showing of a form has a number of its own, so only a double click sends this again.
        name = hmac.new(self._salt, repr(sent).encode(), "sha256").hexdigest()[:_NAME_LENGTH]
        with self._changing:
            is_repeated = name == next(reversed(self._receipts), None)
            outcome = self._receipts[name] if is_repeated else self._carry_out(form, here)
            if isinstance(outcome, Receipt):
                self._receipts.pop(name, None)  # so that it comes last
                self._receipts[name] = outcome
                for oldest in list(self._receipts)[:-_RECEIPTS_KEPT]:
                    del self._receipts[oldest]
        if isinstance(outcome, Trouble):
            return self._show(request, Failure(form, outcome))
        return RedirectResponse(_with(_next_view(here, outcome.report), f"done={name}"), 303)

    def _carry_out(self, form: Form, here: Address) -> Receipt | Trouble:
        try:
            report = form.carry_out(self._corrections)
        except NotFoundError:
            return Trouble("stale", "")
        except RelationsError as error:
            return Trouble.of(error)
        if not report.done:
            return next(iter(report.failed.values()), Trouble("stale", ""))
        if earlier := self._receipts.get(here.after):
            report.leftovers += earlier.report.leftovers
        return Receipt(form.action, report)

    def _show(self, request: Request, failure: Failure | None = None) -> Response:
        address = Address()
        status = 422 if failure else 200
        done = request.query_params.get("done", "")
        receipt = self._receipts.get(done)
        with self._scope.look() as overview:
            renderer = Renderer(overview, self._language(request))
            try:
                address = _address(request)
                content = renderer.view(address, failure)
            except NotFoundError:
                content = renderer.part("missing", address=address)
                status = 409 if failure else 404
            html = renderer.document(
                "served",
                address=address,
                content=content,
                failure=failure,
                done=done,
                receipt=receipt,
                leftovers=overview.copies(receipt.report.leftovers) if receipt else [],
                switch=lambda code: _with(address, f"lang={code}"),
            )
        response = _html(renderer, html, status)
        if (chosen := request.query_params.get("lang")) in NAMES:
            response.set_cookie(_LANGUAGE_COOKIE, chosen, COOKIE_SECONDS, httponly=True)
        return response

    def _language(self, request: Request) -> Language:
        choices = (
            request.query_params.get("lang"),
            request.cookies.get(_LANGUAGE_COOKIE),
            self._lang,
        )
        chosen = next((code for code in choices if code in NAMES), None)
        return language(chosen or preferred(request.headers.get("accept-language", "")))


def _address(request: Request) -> Address:
    view = request.path_params["view"]
    if view not in views.BY_NAME:
        raise NotFoundError
    return Address.of(view, request.query_params)


def _next_view(here: Address, report: Report) -> Address:
    if here.view in ("", "history", "tidy") and not here.target:
        return here
    if here.view == "change":
        return Address("history", here.character)
    about = next((holder for holder in report.done if holder.target), None)
    return Address("person", *about) if about else Address("history")


def _with(address: Address, parameter: str) -> str:
    return f"{address.url}{'&' if address.parameters else '?'}{parameter}"


def _html(renderer: Renderer, html: str, status: int) -> Response:
    policy = f"{renderer.policy}; frame-ancestors 'none'"
    return HTMLResponse(html, status, {"Content-Security-Policy": policy})
