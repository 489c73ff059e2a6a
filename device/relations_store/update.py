"""Turns a program's update into a patch, by the host's rules."""

from collections import OrderedDict

from .arguments import aliases_for, quoted, scalar
from .facts import edit_list, edit_profile, held, is_marked
from .files import ANY
from .layout import Layout
from .patch import ListEdit, TargetEdit
from .plan import apply
from .reshape import Reshaper
from .store import MAX_ID, Store, quote

if False:  # for type checkers
    from typing import Any

_PUBLIC_LISTS = ("likes", "dislikes", "important", "pinned", "profile")


def update(store: Store, target: str, remove: "Any", values: "Any") -> None:
    key = store.resolve(target)
    if not target.strip() or len(target) > MAX_ID:
        raise ValueError("a target has 1 to 128 characters")
    remove = quoted(remove)
    facts = {name: quoted(values.pop(name, ())) for name in _PUBLIC_LISTS}
    secrets = quoted(values.pop("private", ()))
    fields = store.look(_edit_facts, key, remove, facts, secrets)
    aliases = aliases_for(store, key, values.pop("aliases", ()))
    fields[quote("aliases")] = ListEdit(remove, aliases)
    for name, value in values.items():
        fields[quote(name)] = scalar(name, value)
    apply(store, {key: TargetEdit(0, fields)}, ANY, ANY, Reshaper)


def _edit_facts(layout: Layout, key: bytes, remove: "Any", facts: "Any", secrets: "Any") -> "Any":
    """The edit of each list of facts.

    A fact is never both private and public. A new secret leaves the other lists, and an old one
    enters them only if this update removes it from `private`.
    """
    private = layout.locate([key, quote("private")])
    disclosed = []
    for item in remove:
        disclosed += held(layout, private, item)
    fields = OrderedDict()
    for name in _PUBLIC_LISTS:
        span = layout.locate([key, quote(name)])
        secrets = [_with_its_day(layout, span, item) for item in secrets]
        add = []
        for item in facts[name]:
            found = held(layout, private, item)
            stays_private = found and found[0] not in disclosed
            if item not in secrets and not stays_private:
                add.append(item)
        edit = edit_profile if name == "profile" else edit_list
        fields[quote(name)] = edit(layout, span, remove + secrets, add)
    fields[quote("private")] = edit_list(layout, private, remove, secrets)
    return fields


def _with_its_day(layout: Layout, span: range, item: bytes) -> bytes:
    """An item that leaves the list at `span` takes its days along, unless it has new ones."""
    found = held(layout, span, item)
    if found and not is_marked(item):
        return found[-1]
    return item
