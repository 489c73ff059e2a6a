"""Turns views into HTML. Everything that is stored passes through Jinja's escaping."""

import base64
import hashlib
import unicodedata
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import accumulate
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ..language import NAMES, Language, language
from ..model.text import clip, sendable
from ..model.unseen import pieces, visible, with_unseen_as
from . import pictures, views
from .address import Address
from .colours import shades_of
from .facts import LISTED_LENGTH
from .forms import Failure
from .snapshot import Home

Links = Callable[[Address], str | None]  # None for a view that can't be reached from here


class Renderer:
    """The views of one snapshot, in one language."""

    def __init__(self, home: Home, spoken: Language, links: Links, *, is_served: bool) -> None:
        self._templates = _environment(spoken.code)
        tints = {memory.id: f"tint-{n}" for n, memory in enumerate(home.memories.values())}
        shades = {tints[memory.id]: shades_of(memory.colour) for memory in home.memories.values()}
        self._style = self._templates.get_template("style.css").render(shades=shades)
        self._script = "" if is_served else _resource("search.js")
        self._home = home
        self._context = {
            "home": home,
            "language": spoken,
            "href": links,
            "is_served": is_served,
            "tints": tints,
        }

    @property
    def policy(self) -> str:
        """The content security policy: nothing but our own style, and an export's own script."""
        sources = {
            "default-src": "'none'",
            "style-src": _hash(self._style),
            "script-src": _hash(self._script) if self._script else "'none'",
            "img-src": "data:",
            "form-action": "'self'",
            "base-uri": "'none'",
        }
        return "; ".join(f"{directive} {source}" for directive, source in sources.items())

    def view(self, address: Address, failure: Failure | None = None) -> Markup:
        shown = views.BY_NAME[address.view].show(self._home, address)
        return self.part(address.view or "home", address=address, failure=failure, **shown)

    def part(self, template: str, **values: Any) -> Markup:
        html = self._templates.get_template(f"{template}.html").render(self._context | values)
        return Markup(sendable(html))

    def document(self, template: str, **values: Any) -> str:
        ours = {"style": Markup(self._style), "script": Markup(self._script)}
        return str(self.part(template, policy=self.policy, **ours, **values))


@cache
def _environment(code: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    # The extension adds this method.
    environment.install_gettext_translations(  # type: ignore[attr-defined]
        language(code).translations, newstyle=True
    )
    environment.filters |= {
        "shown": _shown,
        "visible": visible,
        "without_unseen": lambda text: with_unseen_as(lambda run: "", text),
        "clip": clip,
        "fit": _fit,
    }
    environment.globals |= {
        "at": Address,
        "pictures": pictures,
        "language_names": NAMES,
        "views": views.BY_NAME,
        "listed_length": LISTED_LENGTH,
    }
    return environment


def _shown(text: str) -> Markup:
    """With what can't be seen spelt out and marked."""
    mark = Markup('<mark class="unseen">{}</mark>')
    return Markup().join(
        mark.format(part) if is_unseen else escape(part) for part, is_unseen in pieces(text)
    )


def _fit(text: str, columns: int) -> str:
    """Cut to about that width."""
    return clip(text, sum(width <= columns for width in accumulate(map(_width, text))))


def _width(character: str) -> float:
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return 2
    return 1.5 if character.isupper() else 1


def _resource(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
