"""Checks of writing for a board that has only the one store, which is somebody's memory.

Every write either promises the revision that the store has now, or must be refused. So a board
that keeps the protocol holds the same bytes at every moment.
"""

import json
from collections.abc import Iterator
from typing import Any

from .harmless import entries_of
from .probe import Answer
from .subject import ABSENT, WRONG, SkipError, StopError, Subject, revision, text_of

_LONGEST_EDIT = 3000
_NEW = "check-board: refuse this"


def guards(store: Subject) -> None:
    """patch: stale and mismatch"""
    entries_of(store)
    for code, before, after in (("stale", WRONG, store.now), ("mismatch", store.now, WRONG)):
        answer = store.patch(before, after)  # no edit, so no harm if it is taken
        if not answer.code:
            raise StopError(f"a patch got success in place of `{code}`")
        store.refuses(answer, code, "a wrong revision")


def restoring_edits(store: Subject) -> None:
    """patch: edits that restore what was there"""
    edits = {"drop": b"drop " + ABSENT}
    for at, name, value in _fields(store):
        edits["clear"] = at + b"clear " + ABSENT
        if isinstance(value, str):
            edits["set"] = at + b"set %s %s" % (text_of(name), text_of(value))
        elif _ends_in_a_unique_text(value):
            item = b"%s %s" % (text_of(name), text_of(value[-1]))
            edits["remove and add"] = at + b"remove %s add %s" % (item, item)
    for what, text in edits.items():
        with store.timed(f"patch, {len(store.data):,} bytes", written=len(store.data)):
            answer = store.patch(store.now, store.now, text)
        _undo_harm(store, answer, expected=None)
        store.wrote(answer, store.data, what)


def refused_edits(store: Subject) -> None:
    """patch: each edit changes something, and so must be refused"""
    trials: dict[str, tuple[bytes, str, object]] = {}
    for target, entry in entries_of(store).items():
        at = b"at " + text_of(target)
        trials["drop"] = (b"drop " + text_of(target), target, None)
        trials["add"] = (at + b' add "%s" "x"' % _NEW.encode(), target, entry | {_NEW: ["x"]})
        for name in list(entry)[:1]:
            edit = b' set %s "%s"' % (text_of(name), _NEW.encode())
            trials["set"] = (at + edit, target, entry | {name: _NEW})
            rest = {key: value for key, value in entry.items() if key != name}
            trials["clear"] = (at + b" clear " + text_of(name), target, rest)
    if not trials:
        raise SkipError("the store has no target")
    for what, (edits, target, entry_after) in trials.items():
        answer = store.patch(store.now, store.now, edits)
        result = json.loads(store.data) | {target: entry_after}
        if entry_after is None:
            del result[target]
        _undo_harm(store, answer, "mismatch", text_of(result))
        store.refuses(answer, "mismatch", what)


def loads(store: Subject) -> None:
    """load: the same bytes, and mismatch"""
    if not (size := len(store.data)):
        raise SkipError("the board holds no store")
    answer = store.load(store.now, WRONG, store.data)
    _undo_harm(store, answer, "mismatch")
    store.refuses(answer, "mismatch", "a wrong AFTER")
    with store.timed(f"load, {size:,} bytes", size, scanned=size):
        answer = store.load(store.now, store.now, store.data)
    _undo_harm(store, answer, expected=None)
    store.wrote(answer, store.data, "the load")


def _fields(store: Subject) -> Iterator[tuple[bytes, str, Any]]:
    for target, entry in entries_of(store).items():
        for name, value in entry.items():
            last = value[-1:] if isinstance(value, list) else value
            if 2 * len(text_of([target, name, last])) < _LONGEST_EDIT:
                yield b"at %s " % text_of(target), name, value


def _ends_in_a_unique_text(value: Any) -> bool:
    items = value if isinstance(value, list) else []
    return bool(items) and isinstance(items[-1], str) and items.count(items[-1]) == 1


def _undo_harm(store: Subject, answer: Answer, expected: str | None, result: bytes = b"") -> None:
    """Put the file back if our request changed it. What a program has written stays."""
    found = store.info().revision
    if found == store.now:
        return
    if answer.code in (expected, "stale") and found != revision(result):
        raise StopError("the store changed during the check; stop the program that writes to it")
    store.load(found, store.now, store.data)
    is_back = store.info().revision == store.now
    outcome = "it was put back" if is_back else "putting it back failed, so see `relations history`"
    raise StopError(f"the board made a change that it had to refuse; {outcome}")


CHECKS = (guards, restoring_edits, refused_edits, loads)
