"""Removes an entry's text from every file that the host keeps."""

from ..content.entry import entry_of, instant, now, without
from ..content.text import lookalike_notice
from ..content.version import Version
from .disk import Disk
from .ledger import Seen

_CLOCK_SKEW_SECONDS = 24 * 3600


def forget(disk: Disk, target: str) -> bool:
    """False if there was no trace of the target."""
    ledger, state = disk.ledger, disk.ledger.state
    disk.discard_stale_temp()
    versions = [entry_of(disk.current.store, target)]
    versions += [entry for _, entry in disk.history.versions(disk.current.store, target)]
    reclaimed = disk.settings.reclaimed_dir(disk.settings.character)
    is_known = any(entry is not None for entry in versions) or disk.aside.holds(target, reclaimed)
    earlier = ledger.forgotten_at(target)
    if not is_known:
        disk.notices.extend(lookalike_notice(target, disk.current.store))
        if earlier is not None:
            ledger.vacuum()  # that forgetting may have been cut short
        return False
    if deleted := disk.aside.scrub(target, reclaimed):
        disk.notices.append(
            f"{deleted} unreadable set-aside file(s) could have held it, and were deleted."
        )

    def purged(seen: Seen | None) -> Seen | None:
        if not seen:
            return None
        store = without(ledger.content(seen.content).store, target)
        return Seen(seen.revision, ledger.keep(Version.of(store)))

    state.base, state.sent = purged(state.base), purged(state.sent)
    disk.history.erase(target)
    state.last_change_before_forget = state.last_change
    # An entry's own time can be ahead of this clock.
    latest = max(now(), earlier or 0, *(instant(entry) or 0 for entry in versions))
    ledger.set_tombstone(target, min(latest, now() + _CLOCK_SKEW_SECONDS))
    disk.save(without(disk.current.store, target), None)
    ledger.vacuum()
    return True
