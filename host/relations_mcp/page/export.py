"""The page as one file: the home, and every view that a link leads to from there."""

import re
from collections import deque

from ..language import Language
from .address import Address
from .render import Renderer
from .snapshot import Home

_HISTORY_PAGES = 10
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def exported(home: Home, language: Language) -> str:
    anchors: dict[Address, str] = {}
    waiting: deque[Address] = deque()

    def link(address: Address) -> str | None:
        if not _is_exported(address):
            return None
        if address not in anchors:
            anchors[address] = f"view-{len(anchors)}"
            waiting.append(address)
        return f"#{anchors[address]}"

    renderer = Renderer(home, language, link, is_served=False)
    for view in ("", "people", "history", "tidy", "search"):
        link(Address(view))
    sections = []
    while waiting:
        address = waiting.popleft()
        sections.append((address, anchors[address], renderer.view(address)))
    html = renderer.document("exported", sections=sections)
    return _CONTROLS.sub(lambda found: f"&#{ord(found[0])};", html)  # a terminal may be given it


def _is_exported(address: Address) -> bool:
    """Every fact is. What is left out is for changing things, or tells the same history again."""
    if address.view == "history" and not address.character:
        return address.page < _HISTORY_PAGES
    if address.view in ("history", "tidy"):
        return not address.target and not address.page
    return address.view not in ("erase", "merge")
