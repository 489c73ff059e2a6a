"""Checks the values that a program gives to `update`, and writes them as JSON."""

import json

from .layout import Layout
from .store import Store, quote

if False:  # for type checkers
    from typing import Any


def quoted(items: "Any") -> "list[bytes]":
    if isinstance(items, str):
        return [quote(items)]
    return list(map(quote, items))


def aliases_for(store: Store, key: bytes, items: "Any") -> "list[bytes]":
    aliases = quoted(items)
    for alias in map(json.loads, aliases):
        meant = store.resolve(alias)
        is_taken = alias == "self" or store.look(Layout.meanings, meant)
        if is_taken and meant != key:
            raise ValueError("that alias means another target: " + alias)
    return aliases


def scalar(name: str, value: "Any") -> bytes:
    if name == "feeling" or name == "notes":
        return quote(value)
    is_number = type(value) in (int, float)
    if name != "closeness" or not is_number or not 0 <= value <= 1:
        raise ValueError("unknown field, or closeness outside 0 to 1: " + name)
    # Six places, worked out in whole numbers: a board's own repr(0.96) is 0.9599999.
    text = b"%d.%06d" % divmod(round(value * 1000000), 1000000)
    return text[:3] + text[3:].rstrip(b"0")  # one place always stays, as in 1.0
