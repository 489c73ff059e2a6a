"""Checks of writing, and the scratch store that all checks work on. It belongs to no character.

A check's docstring is its line in the report.
"""

from collections.abc import Callable
from typing import Any

from relations_store.framing import END, MORE

from .checked_store import (
    WRONG,
    CheckedStore,
    StopError,
    revision,
    succeeded,
    text_of,
)
from .probe import Answer, require
from .reading import listed

PREFIX = b"for 0000000000000000 "  # no name has this key
_ODD = '#$%|~ "\\\n      猫😀'
_LIKES = ["雨", _ODD, *(f"雨の日の散歩 {number}" for number in range(40)), "雨"]
_A: dict[str, Any] = {"likes": _LIKES, "dislikes": ["雨"], "closeness": 0.07, "notes": _ODD}
_B: dict[str, Any] = {"important": ["x"], "nested": {"likes": [1]}}
_STORE = {"a": _A, "b": _B}
SAMPLE = text_of(_STORE)

_EDITS: dict[str, tuple[str, dict[str, Any]]] = {
    "at": ('at "a" at "猫"', {"猫": {}}),
    "drop": ('drop "a" drop "nobody"', {"a": None}),
    "add": (
        'at "a" add "likes" "雪" add "likes" "雨" add "new" "\\"" at "c" add "likes" "x"',
        {"a": _A | {"likes": [*_LIKES, "雪", "雨"], "new": ['"']}, "c": {"likes": ["x"]}},
    ),
    "remove": (
        'at "a" add "dislikes" "雨" remove "dislikes" "雨" remove "likes" "雨" remove "likes" "?" '
        'at "b" remove "important" "x"',
        {"a": _A | {"likes": _LIKES[1:]}, "b": _B | {"important": []}},
    ),
    "set": (
        'at "a" set "closeness" 1e-07 set "likes" [] set "new" null at "b" set "nested" "猫"',
        {"a": _A | {"likes": [], "closeness": 1e-07, "new": None}, "b": _B | {"nested": "猫"}},
    ),
    "clear": ('at "b" clear "important" clear "nested" clear "nothing"', {"b": {}}),
}


def reset(store: CheckedStore) -> None:
    if store.info().revision != revision(SAMPLE):
        succeeded(store.fill(b"-", SAMPLE), "the splice of a sample")
    store.data = SAMPLE


def delete(store: CheckedStore) -> None:
    succeeded(store.ask(b'claim ""'), "deleting the scratch store")
    store.data = b""


def set_up(store: CheckedStore) -> None:
    """Writes nothing unchecked until it is sure that `for` doesn't lead to the first store."""
    first = CheckedStore(store.probe)
    found = store.info()
    is_used = found.size > 0 or found.board_id != b"-"
    if is_used and found == first.info():
        raise StopError("`for` leads to the first character's store")
    if is_used:
        delete(store)  # left by a check that was killed
    answer = store.fill(revision(b""), SAMPLE)
    succeeded(answer, "a splice")
    if first.info().revision == revision(SAMPLE):
        first.fill(revision(SAMPLE), b"")  # it was blank, or BEFORE would not hold
        raise StopError("`for` leads to the first character's store")
    store.data = SAMPLE
    require(answer.waited, "no `*` came before the answer to a splice")


def _edit(name: str) -> Callable[[CheckedStore], None]:
    def check(store: CheckedStore) -> None:
        edits, changes = _EDITS[name]
        after = text_of(
            {key: entry for key, entry in (_STORE | changes).items() if entry is not None}
        )
        store.wrote(store.patch(store.now, revision(after), edits.encode()), after, "the patch")
        require(store.reply(b"read") == after, "the patch left other bytes than it should")

    check.__doc__ = f"patch: {name}"
    return check


def offsets(store: CheckedStore) -> None:
    """patch: an offset, and a repeat of its frame"""
    after = text_of({"a": _A})
    probe = store.probe
    edits = b'%d drop "b"' % SAMPLE.index(b'\n  "b": ')
    probe.begin()
    line = probe.frame(END, store.prefix + b"patch %s %s %s" % (store.now, revision(after), edits))
    with store.timed(f"patch, {len(after):,} bytes", written=len(after)):
        answer = probe.exchange(line)
    succeeded(probe.exchange(line), "the repeated patch")
    store.wrote(answer, after, "the patch")


def unchecked_patches(store: CheckedStore) -> None:
    """patch: with - for its revisions"""
    after = text_of(_STORE | {"a": _A | {"likes": [*_LIKES, "雪"]}})
    edits = '99999 at "a" add "likes" "雨" add "likes" "雪"'.encode()
    store.wrote(store.patch(b"-", b"-", edits), after, "the patch")


def refused_patches(store: CheckedStore) -> None:
    """patch: stale, mismatch and layout"""
    store.refuses(store.patch(WRONG, b"-", b'drop "a"'), "stale", "a wrong BEFORE")
    store.refuses(store.patch(store.now, WRONG, b'drop "a"'), "mismatch", "a wrong AFTER")
    edits = b'at "a" add "closeness" "x"'
    store.refuses(store.patch(store.now, WRONG, edits), "layout", "adding to a number")
    foreign = b'{"a": {}}'
    store.wrote(store.fill(store.now, foreign), foreign, "a splice")
    store.refuses(store.patch(store.now, WRONG, b'drop "a"'), "layout", "a file of one line")


def any_bytes(store: CheckedStore) -> None:
    """splice: a whole file, of any bytes"""
    for data in (bytes(range(256)) + b"\xed\xa0\x80\n      \r\n", SAMPLE * 4):
        with store.timed(f"fill, {len(data):,} bytes", len(data), scanned=len(store.data)):
            answer = store.fill(store.now, data)
        store.wrote(answer, data, "the splice")
        require(store.reply(b"read") == data, "`read` gave other bytes than were sent")


def _splice(store: CheckedStore, after: bytes) -> int:
    """Sends the header, and returns how much the board holds."""
    answer = store.begin_splice(store.now, revision(after), len(after))
    require(succeeded(answer, "the header").isdigit(), "the answer to the header is no number")
    return int(answer.data)


def _add(store: CheckedStore, *frames: bytes) -> None:
    for frame in frames:
        answer = store.probe.send(MORE, frame)
        require(
            not succeeded(answer, "a frame") and answer.mark == MORE, "a frame got no empty `+`"
        )
        require(answer.waited or b"," not in frame.split(b":")[0], "no `*` came before a copy")


def _end(store: CheckedStore) -> Answer:
    return store.probe.send(END, b'"a"')


def splices(store: CheckedStore) -> None:
    """splice: text and copies"""
    after = b"ab" + SAMPLE[900:1000] + b"c" + SAMPLE[5:700] + b"d:e" + SAMPLE[700:] + b"f,"
    with store.timed(f"splice, {len(after):,} bytes", len(after), scanned=len(SAMPLE)):
        require(_splice(store, after) == 0, "it claims to hold a part that it was never sent")
        _add(store, b"2 900,100 1 -995,695:abcd:e", b"0,%d:" % (len(SAMPLE) - 700), b":f,")
        answer = _end(store)
    store.wrote(answer, after, "the splice")


def resumed_splices(store: CheckedStore) -> None:
    """splice: going on after a break"""
    after = SAMPLE[:500] + b"new" + SAMPLE[500:]
    _splice(store, after)
    _add(store, b"0,500:ne")
    store.is_unchanged("an unfinished splice changed the store")
    require(_splice(store, after) == 502, "it did not keep its part")
    _add(store, b"1 500,%d:w" % (len(SAMPLE) - 500))
    store.wrote(_end(store), after, "the splice")


def refused_splices(store: CheckedStore) -> None:
    """splice: mismatch, and a copy from outside the file"""
    _splice(store, b"{}")
    _add(store, b":[]")
    store.refuses(_end(store), "mismatch", "a wrong AFTER")
    require(_splice(store, b"{}") == 0, "it kept the part after `mismatch`")
    answer = store.probe.send(MORE, b"1,%d:" % len(SAMPLE))
    store.refuses(answer, "syntax", "a copy past the end")


def deleted_parts(store: CheckedStore) -> None:
    """discard, and the writes that delete a part"""
    deleters: dict[str, Callable[[], object]] = {
        "`discard`": lambda: succeeded(store.ask(b"discard"), "`discard`"),
        "a patch": lambda: store.patch(store.now, store.now),
        "another splice": lambda: _splice(store, b"[]"),
    }
    for what, deleter in deleters.items():
        _splice(store, b"{}")
        _add(store, b":{")
        deleter()
        require(_splice(store, b"{}") == 0, f"{what} left the part")


def owners(store: CheckedStore) -> None:
    """owner"""
    for name in (b'"a"', b'"a"', b'"b"'):
        answer = store.ask(b"owner " + name)
        require(not succeeded(answer, "`owner`"), "the reply is not empty")
    require(answer.waited, "no `*` came before the write")
    store.is_unchanged("it changed the store")


def whose(store: CheckedStore) -> None:
    """whose"""
    name = text_of('試験 "x"')
    succeeded(store.ask(b"owner " + name), "`owner`")
    require(store.reply(b"whose") == name, "the reply is not the id that `owner` stored")


def claims(store: CheckedStore) -> None:
    """claim, and the board's id"""
    name = "試験 " * 36 + "x"
    ids = []
    for _ in range(2):
        store.wrote(store.ask(b"claim " + text_of(name)), SAMPLE, "`claim`")
        found = store.info()
        require(found.character == name.encode(), "`info` gives another character")
        ids.append(found.board_id)
    require(b"-" not in ids and ids[0] != ids[1], "a claim gave no new id")
    require(name.encode() not in listed(store), "a name is listed under a key that isn't its")
    store.wrote(store.fill(store.now, b"{}"), b"{}", "a splice")
    require(store.info().board_id == ids[1], "a splice changed the id")
    store.wrote(store.patch(b"-", b"-", b'at "a"'), text_of({"a": {}}), "a patch")
    counted = ids[1][:6] + b"%02x" % ((int(ids[1][6:], 16) + 1) % 256)
    require(store.info().board_id == counted, "the id did not count up for a file begun anew")


def removal(store: CheckedStore) -> None:
    """for: claim "" deletes a further store"""
    delete(store)
    found = store.info()
    require((found.board_id, found.size) == (b"-", 0), "it is not blank and unclaimed")


CHECKS = (
    *map(_edit, _EDITS),
    offsets,
    unchecked_patches,
    refused_patches,
    any_bytes,
    splices,
    resumed_splices,
    refused_splices,
    deleted_parts,
    owners,
    whose,
    claims,
    removal,
)
