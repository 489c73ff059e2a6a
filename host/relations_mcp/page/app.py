"""The served page. A view is a GET, and each of its forms is a POST to the same address."""

import secrets
from collections.abc import Awaitable, Callable

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from ..language import NAMES, Language, language, preferred
from ..model.errors import RelationsError
from . import views
from .access import COOKIE_SECONDS, Access
from .address import Address, NotFoundError
from .changes import Changes
from .forms import Failure, Form, Receipt
from .looking import Scope
from .render import Renderer
from .snapshot import Home

_LANGUAGE_COOKIE = "relations_language"
_RECEIPTS_KEPT = 50
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # under "no-referrer" a form would send no Origin
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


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
        self._changes = Changes(scope)
        self._receipts: dict[str, Receipt] = {}

    async def guard(
        self, request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if refusal := self._access.refusal(request):
            renderer = self._renderer(request, Home())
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
        async with request.form(max_files=0) as sent:
            texts = {name: str(value) for name, value in sent.items()}
        return await run_in_threadpool(self._change, request, texts)

    def _change(self, request: Request, sent: dict[str, str]) -> Response:
        try:
            here = _address(request)
            form = Form.of(sent)
        except NotFoundError:
            return Response(status_code=400)
        try:
            receipt = self._changes.make(form)
        except RelationsError as error:
            return self._show(request, Failure(form, error))
        name = secrets.token_hex(4)
        self._receipts[name] = receipt
        for oldest in list(self._receipts)[:-_RECEIPTS_KEPT]:
            self._receipts.pop(oldest, None)
        then = here if here.view in ("history", "tidy") else receipt.then
        return RedirectResponse(_with(then, f"done={name}"), 303)

    def _show(self, request: Request, failure: Failure | None = None) -> Response:
        address = Address()
        status = 422 if failure else 200
        with self._scope.look(_briefs_for(request)) as home:
            renderer = self._renderer(request, home)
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
            receipt=self._receipts.get(request.query_params.get("done", "")),
            switch=lambda code: _with(address, f"lang={code}"),
        )
        response = _html(renderer, html, status)
        if (chosen := request.query_params.get("lang")) in NAMES:
            response.set_cookie(_LANGUAGE_COOKIE, chosen, COOKIE_SECONDS, httponly=True)
        return response

    def _renderer(self, request: Request, home: Home) -> Renderer:
        return Renderer(home, self._language(request), lambda at: at.url, is_served=True)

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


def _briefs_for(request: Request) -> list[str]:
    is_waking = request.path_params["view"] == "waking"
    return request.query_params.getlist("character") if is_waking else []


def _with(address: Address, parameter: str) -> str:
    return f"{address.url}{'&' if address.parameters else '?'}{parameter}"


def _html(renderer: Renderer, html: str, status: int) -> Response:
    policy = f"{renderer.policy}; frame-ancestors 'none'"
    return HTMLResponse(html, status, {"Content-Security-Policy": policy})
