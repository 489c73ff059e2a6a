"""Turns a program's update into a patch, by the host's rules."""

from collections import OrderedDict

from .arguments import aliases_for, quoted, scalar
from .facts import edit_list, held, is_marked
from .files import ANY
from .layout import Layout
from .patch import ListEdit, TargetEdit
from .reshape import Reshaper
from .store import MAX_ID, Store, quote

if False:  # for type checkers
    from typing import Any


def update(store: Store, target: str, remove: "Any", values: "Any") -> None:
    key = store.resolve(target)
    if not target.strip() or len(target) > MAX_ID:
        raise ValueError("a target has 1 to 128 characters")
    remove = quoted(remove)
    fields = store.look(_edit_facts, key, remove, values)
    aliases = aliases_for(store, key, values.pop("aliases", ()))
    fields[quote("aliases")] = ListEdit(remove, aliases)
    for name, value in values.items():
        fields[quote(name)] = scalar(name, value)
    store.apply({key: TargetEdit(0, fields)}, ANY, ANY, Reshaper)


def _edit_facts(layout: Layout, key: bytes, remove: "Any", values: "Any") -> "Any":
    """The edits of the lists of facts, whose items it takes out of `values`."""
    fields = OrderedDict()
    private = layout.locate([key, quote("private")])
    secrets = quoted(values.pop("private", ()))
    disclosed = edit_list(layout, private, remove, []).remove
    for name in ("likes", "dislikes", "important", "pinned"):
        span = layout.locate([key, quote(name)])
        for index, item in enumerate(secrets):
            found = held(layout, span, item)
            if found and not is_marked(item):
                secrets[index] = found[0]  # it takes its last day along
        add = []
        for item in quoted(values.pop(name, ())):
            found = held(layout, private, item)
            is_secret = item in secrets or (found and found[0] not in disclosed)
            if not is_secret:
                add.append(item)
        fields[quote(name)] = edit_list(layout, span, remove + secrets, add)
    fields[quote("private")] = edit_list(layout, private, remove, secrets)
    return fields
