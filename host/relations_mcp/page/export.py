"""The page as one file: the home, and every view that a link leads to from there."""

from collections import deque

from .address import Address
from .language import Language
from .render import Renderer
from .snapshot import Home

_HISTORY_PAGES = 20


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
    return renderer.document("exported", sections=sections)


def _is_exported(address: Address) -> bool:
    """The rest is for changing things, or would repeat the same history for each person."""
    if address.view in ("history", "tidy"):
        return not address.target and address.page < _HISTORY_PAGES
    return address.view not in ("erase", "merge")
