"""Merges a file that the board holds, and the host has never seen, into the host's store."""

from ..content.entry import STAMP, entry_of
from ..content.merge import drops_most, merge
from ..content.parse import UnreadableError, parse
from ..content.text import listing
from ..content.version import EMPTY, Entries, Version, revision_of, same
from ..disk.disk import Disk
from ..disk.ledger import Seen

BLANK = (revision_of(b""), EMPTY.revision)
_FILE = "The board's relations.json"


def take_in(disk: Disk, board_id: str, data: bytes) -> Version | None:
    """Makes the file the base. Returns its version if a patch could start from it."""
    ledger, state = disk.ledger, disk.ledger.state
    revision = revision_of(data)
    try:
        parsed = parse(data)
    except UnreadableError as error:
        path = disk.aside.keep("unreadable", data)
        disk.notices.append(
            f"{_FILE} could not be read ({error}). It is set aside at {path}, and the board is "
            "refilled from the host."
        )
        state.board, state.base, state.sent = board_id, Seen(revision, EMPTY.revision), None
        return None
    disk.keep_original(_FILE, parsed, data)
    pulled, ours = parsed.version.store, disk.current.store
    theirs = ledger.without_forgotten(pulled)
    ancestor = _ancestor(disk, pulled) if state.board == board_id else {}

    missing = [target for target in ancestor if target not in pulled and target in ours]
    drops = [target for target in missing if same(ours[target], ancestor[target])]
    if drops_most(missing, of=ancestor):
        drops = []
        disk.notices.append(
            f"{_FILE} was missing most of its targets ({listing(missing)}). They were kept. If "
            f"that was meant, run {disk.set_aside('unapplied', pulled)}."
        )
    merged = merge(ours, theirs, {t: entry_of(ancestor, t) for t in ancestor}, drops)
    changed = [t for t in merged.store if t not in ours or not same(ours[t], merged.store[t])]

    state.board, state.sent = board_id, None
    state.base = Seen(revision, ledger.keep(Version.of(theirs)))
    ledger.note_held(revision)
    if not ours and not state.last_change:
        disk.save(merged.store, None)  # a new host takes the board's memory as it is
    else:
        if changed or drops:
            # This is also how a restored backup looks, and its owner may want it back.
            disk.notices.append(
                f"Changes found on the board were merged in ({listing(changed + drops)}). The "
                f"owner can roll them back with {disk.set_aside('before', ours)}."
            )
        disk.save(disk.stamp(merged.store, changed), "board", lost=merged.lost)
    return parsed.version if parsed.version.revision == revision else None


def _ancestor(disk: Disk, pulled: Entries) -> Entries:
    """The base, unless the file shows that a write landed whose answer we missed."""
    state = disk.ledger.state
    base, sent = (
        disk.ledger.content(seen.content).store if seen else {} for seen in (state.base, state.sent)
    )
    # Where we never had the base's content, as on a spare, a stamp may have been there all along.
    if state.base and (base or state.base.revision in BLANK):
        for target in sent:
            in_base, in_sent, on_board = (
                (entry_of(store, target) or {}).get(STAMP) for store in (base, sent, pulled)
            )
            if in_sent is not None and in_base != in_sent == on_board:
                return sent
    # A hand edit moves no stamp. An entry that is just as it was sent holds no news either way.
    return base | {t: entry for t, entry in sent.items() if t in pulled and same(entry, pulled[t])}
