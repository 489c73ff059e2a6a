"""Works out what a file on the board means, when the host has never seen it."""

from collections.abc import Callable, Collection
from dataclasses import replace

from ..content.aliases import meanings
from ..content.delta import deltas_between
from ..content.entry import STAMP, entry_of
from ..content.merge import drops_most, merge_entry
from ..content.text import listing
from ..content.version import BLANK, Entries, same
from .board_state import BoardState, Seen
from .intake import Ancestry, Intake, Notice, take_in

FILE = "The board's relations.json"


def ancestor_of(
    pulled: Entries, state: BoardState, board_id: str, store_of: Callable[[Seen | None], Entries]
) -> Entries:
    """The base, unless the file shows that a write landed whose answer we missed."""
    if board_id != state.board_id:
        return {}
    base, sent = store_of(state.base), store_of(state.sent)
    # Where we never had the base's content, as on a spare, a stamp may have been there all along.
    if state.base and (base or state.base.revision in BLANK):
        for target in sent:
            in_base, in_sent, on_board = (_stamp(store, target) for store in (base, sent, pulled))
            if in_sent is not None and in_base != in_sent == on_board:
                return sent
    # A hand edit moves no stamp. An entry that is just as it was sent holds no news either way.
    landed = {t: entry for t, entry in sent.items() if t in pulled and same(entry, pulled[t])}
    return base | landed


def take_in_pull(
    ours: Entries, pulled: Entries, ancestor: Entries, forgotten: Collection[str], owner_id: str
) -> Intake:
    missing = [target for target in ancestor if target not in pulled and target in ours]
    ancestors = {target: entry_of(ancestor, target) for target in ancestor}
    if drops_most(missing, of=ancestor):
        ancestry = Ancestry(ancestors, refused=missing)
    else:
        ancestry = Ancestry(ancestors, [t for t in missing if same(ours[t], ancestor[t])])
    # A program has no clock. So where a stamp has moved, another host wrote, or we did before the
    # backup that this host was restored from.
    by_a_host = {t for t in pulled if _stamp(pulled, t) != _stamp(ancestor, t)}
    intake = take_in(FILE, ours, pulled, ancestry, forgotten)
    intake = _under_their_own_ids(intake, ours.keys() | by_a_host, owner_id)
    if by_a_host.intersection(intake.stamps) or _takes_away(ours, intake.store):
        text = (
            f"Changes found on the board were merged in "
            f"({listing([*intake.stamps, *ancestry.drops])}). The owner can roll them back with"
        )
        intake = intake.saying(Notice(text, aside=("before", ours)))
    return intake.saying(*lingering([t for t in missing if not meanings(pulled, t, owner_id)]))


def unreadable_notice(error: Exception, kept_at: object) -> str:
    return (
        f"{FILE} could not be read ({error}). It is set aside at {kept_at}, and the board is "
        "refilled from the host."
    )


def lingering(deleted: list[str]) -> list[Notice]:
    """Forgetting on another computer looks like any deletion, and can't reach this one's files."""
    text = (
        f"The board no longer has {listing(deleted)}, but this computer's history and set-aside "
        "files still hold the text. If it was forgotten on another computer, forget it here too:"
    )
    return [Notice(text, ("forget", deleted[0]))] if deleted else []


def _stamp(store: Entries, target: str) -> object:
    return (entry_of(store, target) or {}).get(STAMP)


def _under_their_own_ids(intake: Intake, settled: Collection[str], owner_id: str) -> Intake:
    """A program may write to `owner`, or to an alias, before its board has learnt who that is."""
    store, stamps = dict(intake.store), dict.fromkeys(intake.stamps)
    for stray in [target for target in intake.stamps if target not in settled]:
        others = {target: entry for target, entry in store.items() if target != stray}
        meant = meanings(others, stray, owner_id) or [owner_id if stray == "owner" else stray]
        if len(meant) == 1 and (target := meant[0]) != stray:
            news = {k: v for k, v in (entry_of(store, stray) or {}).items() if k != STAMP}
            others[target], _ = merge_entry(entry_of(others, target) or {}, news, {}, True)
            store = others
            del stamps[stray]
            stamps[target] = None
    return replace(intake, store=store, stamps=stamps)


def _takes_away(before: Entries, after: Entries) -> bool:
    """Whether a target, an item or a text went. Closeness is there to move."""
    return any(
        not delta["exists"]
        or any(
            change.get("removed") or (change.get("old") and name not in (STAMP, "closeness"))
            for name, change in delta["fields"].items()
        )
        for delta in deltas_between(before, after, {}).values()
    )
