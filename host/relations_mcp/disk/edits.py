"""Works out what an outside edit of the host copy meant, given that its buffer may be stale."""

from dataclasses import dataclass

from ..content.delta import revert
from ..content.entry import STAMP, Entry, entry_of, instant
from ..content.merge import drops_most
from ..content.version import Entries
from .history import History


@dataclass(frozen=True)
class Edit:
    ancestors: dict[str, Entry | None]
    drops: list[str]
    spared: list[str]  # missing, but perhaps newer than the editor's buffer
    refused: list[str]  # missing, and too many to be meant


def interpret(history: History, current: Entries, edited: Entries, last_seen: int) -> Edit:
    """`last_seen` is the last change that ever reached the copy, and so the editor."""
    ancestors = {
        target: _ancestor(history, current, target, entry_of(edited, target) or {}, last_seen)
        for target in edited
    }
    times = [instant(entry_of(edited, target)) for target in edited]
    newest = max((time for time in times if time is not None), default=None)
    drops, spared, unseen = [], [], []
    for target in current:
        if target in edited:
            continue
        creation = next((row for row in history.rows(target) if not row.delta["existed"]), None)
        if creation and creation.change > last_seen:
            unseen.append(target)
        elif not creation or (newest is not None and creation.at < newest):
            drops.append(target)
        else:
            spared.append(target)
    if drops_most(drops + spared, of=current.keys() - set(unseen)):
        return Edit(ancestors, [], [], drops + spared)
    return Edit(ancestors, drops, spared, [])


def _ancestor(
    history: History, current: Entries, target: str, edited: Entry, last_seen: int
) -> Entry | None:
    """The newest version with the same `updated_at`."""
    stamp = edited.get(STAMP)
    latest = entry = entry_of(current, target)

    def matches(version: Entry | None) -> bool:
        return version is not None and version.get(STAMP) == stamp

    if last_seen == history.last_change and matches(entry):
        return entry
    for row, before in history.versions(current, target):
        if row.change > last_seen:
            latest = before
        elif matches(entry):
            break
        elif "saved" in row.delta and matches(saved := revert(entry, row.delta["saved"])):
            return saved  # an editor that saved before, and has not reloaded
        elif latest is None and entry is None and row.source == "hand edit":
            return None  # cut out by hand, and now pasted back
        entry = before
    if matches(entry):
        return entry
    return None if stamp is None else latest
