"""Turns views into HTML, one for each request or all in one file.

Everything that is stored passes through Jinja's escaping.
"""

import base64
import hashlib
import re
import secrets
import unicodedata
from collections import deque
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import accumulate, cycle
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ..language import NAMES, Language, language
from ..model.restating import KINDS
from ..model.text import id_key, sendable
from ..model.unseen import pieces, visible, with_unseen_as
from ..service.browsing import names_of
from ..service.overview import Overview
from ..service.shared_facts import closeness_in
from . import colours, pictures, views
from .address import Address
from .forms import Failure, Form

Links = Callable[[Address], str | None]  # None for a view that can't be reached from here

_LISTED_LENGTH = 200  # characters; the rest of a fact is on its own page
_SAVED_PAGES = {"history": 10, "news": 2}  # of the lists that only tell again what is elsewhere
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# What is drawn as one: a flag, or a character with its accents, skin tone and joined emoji.
_ATTACHED = (
    "[\u0300-\u036f\u20e3\u3099\u309a\ufe00-\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e01ef]"
)
_GLYPH = re.compile(f"[\U0001f1e6-\U0001f1ff]{{2}}|.(?:{_ATTACHED}|\u200d.){{0,16}}", re.DOTALL)


class Renderer:
    """The views of one overview, in one language. With `anchors` they are for a saved page."""

    def __init__(
        self, overview: Overview | None, spoken: Language, anchors: Links | None = None
    ) -> None:
        self._templates = _environment(spoken.code)
        colour_of = _colours(overview) if overview else {}
        tints = {character: f"tint-{number}" for number, character in enumerate(colour_of)}
        shades = {tints[name]: colours.shades_of(colour) for name, colour in colour_of.items()}
        self._style = self._templates.get_template("style.css").render(shades=shades)
        self._script = _resource("search.js") if anchors else ""
        self._overview = overview
        self._context = {
            "overview": overview,
            "today": overview.today if overview else None,
            "language": spoken,
            "href": anchors or (lambda address: address.url),
            "is_served": not anchors,
            "tints": tints,
            "showing": secrets.token_hex(),
        }

    @property
    def policy(self) -> str:
        """The content security policy: nothing but our own style, and a saved page's script."""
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
        assert self._overview
        shown = views.BY_NAME[address.view].show(self._overview, address)
        return self.part(address.view or "home", address=address, failure=failure, **shown)

    def part(self, template: str, **values: Any) -> Markup:
        html = self._templates.get_template(f"{template}.html").render(self._context | values)
        return Markup(sendable(html))

    def document(self, template: str, **values: Any) -> str:
        ours = {"style": Markup(self._style), "script": Markup(self._script)}
        return str(self.part(template, policy=self.policy, **ours, **values))


def saved_page(overview: Overview, spoken: Language) -> str:
    """The page as one file: the home, and every view that a link leads to from there."""
    anchors: dict[Address, str] = {}
    waiting: deque[Address] = deque()

    def link(address: Address) -> str | None:
        if not _is_saved(address):
            return None
        if address not in anchors:
            anchors[address] = f"view-{len(anchors)}"
            waiting.append(address)
        return f"#{anchors[address]}"

    renderer = Renderer(overview, spoken, link)
    for tab in dict.fromkeys(view.tab for view in views.BY_NAME.values()):
        link(Address(tab))
    sections = []
    while waiting:
        address = waiting.popleft()
        sections.append((address, anchors[address], renderer.view(address)))
    html = renderer.document("saved", sections=sections)
    return _CONTROLS.sub(lambda found: f"&#{ord(found[0])};", html)  # a terminal may be given it


def _is_saved(address: Address) -> bool:
    """Every fact is. What is left out is for changing things, or tells the same again."""
    if address.view == "tidy" or (address.view == "history" and address.character):
        return not address.target and not address.page
    if address.view in _SAVED_PAGES:
        return address.page < _SAVED_PAGES[address.view]
    return address.view not in ("erase", "merge")


def _colours(overview: Overview) -> dict[str, str]:
    """Of the characters that are shown, and of those whom they know."""
    characters = overview.household.characters
    chosen = {(character.colour or "").lower() for character in characters.values()}
    free = [colour for colour in colours.DEFAULTS if colour not in chosen]
    usual = dict(zip(sorted(characters), cycle(free or colours.DEFAULTS)))
    known = (person.character for person in overview.people if person.character)
    return {name: characters[name].colour or usual[name] for name in (*overview.memories, *known)}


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
        "clip": _clip,
        "fit": _fit,
        "initial": _initial,
        "id_key": id_key,
        "closeness": closeness_in,
    }
    environment.globals |= {
        "at": Address,
        "empty_form": Form(field="important"),
        "names_of": names_of,
        "kinds": KINDS,
        "pictures": pictures,
        "language_names": NAMES,
        "views": views.BY_NAME,
        "listed_length": _LISTED_LENGTH,
        "longest_query": views.LONGEST_QUERY,
    }
    return environment


def _shown(text: str) -> Markup:
    """With what can't be seen spelt out and marked."""
    mark = Markup('<mark class="unseen">{}</mark>')
    return Markup().join(
        mark.format(part) if is_unseen else escape(part) for part, is_unseen in pieces(text)
    )


def _initial(name: str) -> str:
    first = _GLYPH.match(with_unseen_as(lambda run: "", name).strip())
    return first[0].upper() if first else ""


def _clip(text: str, size: int) -> str:
    """Never inside an emoji."""
    if len(text) <= size:
        return text
    ends = (glyph.end() for glyph in _GLYPH.finditer(text, 0, 2 * size))
    return text[: max((end for end in ends if end < size), default=0)].rstrip() + "…"


def _fit(text: str, columns: int) -> str:
    """Cut to about that width."""
    glyphs = _GLYPH.findall(text)
    fitting = sum(width <= columns for width in accumulate(map(_width, glyphs)))
    return text if fitting == len(glyphs) else "".join(glyphs[: fitting - 1]) + "…"


def _width(glyph: str) -> float:
    if len(glyph) > 1 or unicodedata.east_asian_width(glyph) in ("W", "F"):
        return 2
    return 1.5 if glyph.isupper() else 1


def _resource(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
