"""Works out what an update does to one list of facts. Items are JSON text here.

An item may end in a mark with its last day, as `"dentist (until 2027-03-02)"` does. With any mark
or none, it is the same fact.
"""

import re

from .layout import Layout
from .patch import ListEdit

_MARK = re.compile(rb' \(until \d\d\d\d-\d\d-\d\d\)"')
_MARK_SIZE = 20


def is_marked(item: bytes) -> bool:
    return bool(_MARK.match(item[-_MARK_SIZE:]))


def held(layout: Layout, span: range, item: bytes) -> "list[bytes]":
    """The items of the list at `span` that are this fact."""
    stem = item[:-_MARK_SIZE] if is_marked(item) else item[:-1]  # without the closing quote
    # A space precedes an item, and also a single value that stands in place of a list.
    needle = b" " + stem
    items = []
    at = layout.find(needle, max(span.start - 1, 0), span.stop)
    while at >= 0:
        rest = layout.read(at + len(needle), _MARK_SIZE)
        if rest.startswith(b'"'):
            items.append(stem + b'"')
        elif _MARK.match(rest):
            items.append(stem + rest)
        at = layout.find(needle, at + 1, span.stop)
    return items


def edit_list(layout: Layout, span: range, remove: "list[bytes]", add: "list[bytes]") -> ListEdit:
    edit = ListEdit([], [])
    for item in remove:
        edit.remove.extend(held(layout, span, item))
    for item in add:
        found = held(layout, span, item)
        if is_marked(item) and item not in found:  # it has a new last day
            edit.remove.extend(found)
        if not found or found[0] in edit.remove:
            edit.add.append(item)
    return edit
