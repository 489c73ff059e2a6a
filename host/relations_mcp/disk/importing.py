"""Brings in another file: merged with the store, or in place of it."""

from contextlib import closing, suppress
from pathlib import Path

from ..content.delta import Event, deltas_between, describe
from ..content.merge import Merged, merge
from ..content.parse import Parsed, UnreadableError, parse, read_bounded
from ..content.version import EMPTY, Entries, Version, same
from ..errors import RelationsError
from .disk import Disk, parse_unledgered
from .files import Files, rename
from .history import Source
from .ledger import Ledger


def read(path: Path, encoding: str | None) -> Parsed:
    try:
        return parse(read_bounded(path), encoding)
    except (UnreadableError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise RelationsError(f"{path} can't be read: {cause}. Nothing was changed.") from None


def make_way(disk: Disk) -> None:
    """An import is the way out of an unreadable copy, so that copy must not block it."""
    files = disk.files
    with closing(Ledger(files)) as ledger:
        if ledger.state.current:
            return
    data = files.read_copy()
    try:
        parse_unledgered(files, data)
    except UnreadableError:
        path = disk.aside.keep_file("unreadable", files.copy, data or b"")
        disk.notices.append(f"{files.copy} is set aside, as it was, at {path}.")
        files.write(files.temp, EMPTY.data)
        rename(files.temp, files.copy)


def apply(disk: Disk, incoming: Entries, replaces: bool, source: Source) -> list[Event]:
    before = disk.current.store
    merged = _combine(disk.ledger, before, incoming, replaces, disk.notices)
    store = merged.store
    if replaces:
        if before and not same(before, store):
            disk.notices.append(f"To take this back, run {disk.set_aside('before', before)}.")
        for target in store:
            disk.ledger.lift_tombstone(target)
    else:
        store = disk.stamp(store, [t for t in before if not same(before[t], store[t])])
    disk.save(store, source, lost=merged.lost)
    return _events(before, merged)


def preview(files: Files, incoming: Entries, replaces: bool, notices: list[str]) -> list[Event]:
    """What `apply` would do, without a write or a word to the board."""

    def against(ledger: Ledger | None) -> list[Event]:
        before = ledger.content(ledger.state.current).store if ledger else {}
        with suppress(UnreadableError):
            before = parse(files.read_copy() or b"").version.store
        merged = _combine(ledger, before, incoming, replaces, notices)
        Version.of(merged.store)  # refuses what would be too large
        return _events(before, merged)

    if not files.ledger.exists():
        return against(None)
    with closing(Ledger(files, read_only=True)) as ledger:
        return against(ledger if ledger.state.current else None)


def _combine(
    ledger: Ledger | None, before: Entries, incoming: Entries, replaces: bool, notices: list[str]
) -> Merged:
    if replaces:
        return Merged(incoming, {})
    theirs = ledger.without_forgotten(incoming) if ledger else incoming
    if len(theirs) < len(incoming):
        notices.append("The file holds a forgotten entry, which is left out.")
    return merge(before, theirs, {})


def _events(before: Entries, merged: Merged) -> list[Event]:
    deltas = deltas_between(before, merged.store, merged.lost)
    return [event for target, delta in deltas.items() for event in describe(target, delta)]
