"""Writes the patch that takes the board from one version to another, where there is one."""

from collections.abc import Iterator
from json.encoder import encode_basestring as quote
from typing import Any

from relations_store.framing import MAX_MESSAGE

from ..model.delta import align
from ..model.store import Version, dump, same


class _NeedsSpliceError(Exception):
    pass


def patch_between(
    old: Version, new: Version, before: str, longest: int = MAX_MESSAGE
) -> bytes | None:
    """None if it is too large or too odd for a patch. `before` is the board's revision."""
    message = f"patch {before} {new.revision}".encode()
    try:
        for edit in _store_edits(old, new):
            message += b" " + edit.encode()
            if len(message) > longest:
                return None
    except _NeedsSpliceError:
        return None
    return message


def _store_edits(old: Version, new: Version) -> Iterator[str]:
    for target in _changed_keys(old.store, new.store):
        # Told where the target starts, the board doesn't search the rest of the file.
        offset = len(old.data)
        if target in old.store:
            offset = old.data.index(f"\n  {quote(target)}: ".encode())
        if target not in new.store:
            yield f"{offset} drop {quote(target)}"
            continue
        yield f"{offset} at {quote(target)}"
        before = old.store.get(target, {})
        after = new.store[target]
        for name in _changed_keys(before, after):
            if name in after:
                yield from _field_edits(quote(name), before.get(name, []), after[name])
            else:
                yield f"clear {quote(name)}"


def _changed_keys(old: Any, new: Any) -> list[str]:
    """The board keeps members where they are, and puts new ones last."""
    _require(isinstance(old, dict) and isinstance(new, dict))
    _require([key for key in {**old, **new} if key in new] == list(new))
    return [
        key
        for key in {**old, **new}
        if key not in old or key not in new or not same(old[key], new[key])
    ]


def _field_edits(name: str, old: Any, new: Any) -> Iterator[str]:
    if not new or not isinstance(new, dict | list):  # one line of the file
        yield f"set {name} {dump(new)}"
        return
    if not (isinstance(old, list) and isinstance(new, list)):
        raise _NeedsSpliceError
    removed, added = align(old, new)
    # The board only appends, so whatever follows the first addition is taken out and added again.
    kept = added[0] if added else len(new)
    if kept + len(added) < len(new):
        gone = set(removed)
        survivors = [place for place in range(len(old)) if place not in gone]
        removed += survivors[kept:]
    for place in removed:
        _require(isinstance(old[place], str) and old.count(old[place]) == 1)
        yield f"remove {name} {quote(old[place])}"
    for item in new[kept:]:
        _require(isinstance(item, str))
        yield f"add {name} {quote(item)}"


def _require(holds: bool) -> None:
    if not holds:
        raise _NeedsSpliceError
