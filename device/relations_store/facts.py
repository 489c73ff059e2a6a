"""Works out what an update does to one list of facts. Items are JSON text here.

An item may end in marks that say how long it holds, as `"cold (until 2027-03-02)"` and
`"work: library (from 2027-04-01)"` do. With such marks or none, it is the same fact.
"""

import re

from .layout import Layout
from .patch import ListEdit

_DAY = rb"\d\d\d\d-\d\d-\d\d"
_ENDING = re.compile(rb'( \(from %s\))?( \(until %s\))?"' % (_DAY, _DAY))
_TOPIC = re.compile('".+?(:|：)'.encode())
_LONGEST_ENDING = len(' (from 2027-04-01) (until 2027-04-30)"')


def _stem(item: bytes) -> bytes:
    """Without its marks and its closing quote."""
    for at in range(max(1, len(item) - _LONGEST_ENDING), len(item)):
        ending = _ENDING.match(item[at:])
        if ending and ending.group(0) == item[at:]:
            return item[:at]
    return item


def is_marked(item: bytes) -> bool:
    return _stem(item) != item[:-1]


def held(layout: Layout, span: range, item: bytes) -> "list[bytes]":
    """The items of the list at `span` that are this fact."""
    stem = _stem(item)
    # A space precedes an item, and also a single value that stands in place of a list.
    needle = b" " + stem
    items = []
    at = layout.find(needle, max(span.start - 1, 0), span.stop)
    while at >= 0:
        ending = _ENDING.match(layout.read(at + len(needle), _LONGEST_ENDING))
        if ending:
            items.append(stem + ending.group(0))
        at = layout.find(needle, at + 1, span.stop)
    return items


def edit_list(layout: Layout, span: range, remove: "list[bytes]", add: "list[bytes]") -> ListEdit:
    edit = ListEdit([], [])
    for item in remove:
        edit.remove.extend(held(layout, span, item))
    for item in add:
        found = held(layout, span, item)
        if is_marked(item) and item not in found:  # it has new days
            edit.remove.extend(found)
        if not found or found[0] in edit.remove:
            edit.add.append(item)
    return edit


def edit_profile(
    layout: Layout, span: range, remove: "list[bytes]", add: "list[bytes]"
) -> ListEdit:
    """A value that has ended stays, with its last day. Told again, it is a new fact beside that.

    The board has no clock, so it is the host that ends the older values of a topic. A value
    that is true again moves to the end, which is how the host can tell.
    """
    edit = edit_list(layout, span, remove, [])
    for item in add:
        found = [old for old in held(layout, span, item) if old not in edit.remove]
        if item not in found:
            if is_marked(item):
                edit.remove.extend([old for old in found if b" (until " not in old])
            edit.add.append(item)
        elif _is_overtaken(layout, span, item, add):
            edit.remove.append(item)
            edit.add.append(item)
    return edit


def _is_overtaken(layout: Layout, span: range, item: bytes, told: "list[bytes]") -> bool:
    """Whether the last value of its topic is none of those that are being told."""
    topic = _TOPIC.match(item)
    if not topic:
        return False
    last = layout.rfind(b" " + topic.group(0), span.start, span.stop) + 1
    return last > 0 and not any(layout.read(last, len(value)) == value for value in told)
