"""Works out what a file on the board means, when the host has never seen it."""

from collections import Counter
from collections.abc import Collection
from pathlib import PurePath

from ..model.delta import Delta, deltas_between, identity
from ..model.ids import holders_by_alias, new_clashes
from ..model.notices import Notice, Rollback, Run
from ..model.store import STAMP, Entries, Entry, as_list, entry_of, same
from ..model.text import listing
from .merge import Ancestry, Intake, drops_most, take_in

FILE = "The board's relations.json"


def ancestor_of(pulled: Entries, base: Entries, sent: Entries | None) -> Entries:
    """The base, with those of the unacknowledged changes that the pulled file shows to have landed.

    Each value has to show for itself. A stamp proves nothing of the rest: another computer that
    started from the same base may have given the very same one.
    """
    if sent is None:
        return base
    ancestor = {
        target: entry for target, entry in base.items() if target in sent or target in pulled
    }
    for target in sent.keys() & pulled.keys():
        was, put, found = (entry_of(store, target) or {} for store in (base, sent, pulled))
        ancestor[target] = _landed(was, put, found)
    return ancestor


def _landed(was: Entry, put: Entry, found: Entry) -> Entry:
    entry = {name: value for name, value in was.items() if name in put or name in found}
    for name in [name for name in put if name in found]:
        if same(put[name], found[name]):
            entry[name] = put[name]
        elif isinstance(put[name], list) and isinstance(found[name], list):
            sides = as_list(was.get(name)), put[name], found[name]
            items = {identity(item): item for side in sides for item in side}
            votes = Counter(key for side in sides for key in set(map(identity, side)))
            entry[name] = [item for key, item in items.items() if votes[key] > 1]
    return entry


def take_in_pull(
    ours: Entries, pulled: Entries, ancestor: Entries, forgotten: Collection[str], owner_id: str
) -> Intake:
    missing = [target for target in ancestor if target not in pulled and target in ours]
    ancestors = {target: entry_of(ancestor, target) for target in ancestor}
    if drops_most(missing, of=ancestor):
        ancestry = Ancestry(ancestors, refused=missing, is_later=True)
    else:
        ancestry = Ancestry(
            ancestors, [t for t in missing if same(ours[t], ancestor[t])], is_later=True
        )
    # A program has no clock. So where a stamp has moved, another host wrote, or we did before the
    # backup that this host was restored from.
    by_a_host = {t for t in pulled if _stamp(pulled, t) != _stamp(ancestor, t)}
    intake = take_in(FILE, ours, pulled, ancestry, forgotten)
    homes = _homes_of_strays(intake, ours.keys() | by_a_host, owner_id)
    intake = intake.rehomed(homes, strays_win=True)
    intake = intake.without_aliases(FILE, ours, new_clashes(ours, intake.store))
    if by_a_host.intersection(intake.stamps) or _takes_away(ours, intake.store):
        text = (
            f"Changes found on the board were merged in "
            f"({listing([*intake.stamps, *ancestry.drops])}). The owner can roll them back with "
        )
        intake = intake.saying(Notice(text, Rollback("before", ours), "."))
    folded = holders_by_alias(pulled)
    return intake.saying(*lingering([target for target in missing if target not in folded]))


def unreadable_notice(error: Exception, kept_at: PurePath) -> Notice:
    text = f"{FILE} could not be read ({error}). It is set aside at "
    return Notice(text, kept_at, ", and the board is refilled from the host.")


def lingering(deleted: list[str]) -> list[Notice]:
    """Forgetting on another computer looks like any deletion, and can't reach this one's files."""
    text = (
        f"{listing(deleted)} had been deleted from the board, but this computer still has the "
        "text: in its history and set-aside files, if not in the store. If it was forgotten on "
        "another computer, forget it here too: "
    )
    return [Notice(text, Run(("forget", deleted[0])), ".")] if deleted else []


def _stamp(store: Entries, target: str) -> object:
    return (entry_of(store, target) or {}).get(STAMP)


def _homes_of_strays(intake: Intake, settled: Collection[str], owner_id: str) -> dict[str, str]:
    """A program may write to `owner`, or to an alias, before its board has learnt who that is."""
    holders = holders_by_alias(intake.store)
    owner = owner_id if owner_id in intake.store else holders.get(owner_id, owner_id)
    holders.setdefault("owner", owner)
    new_targets = [target for target in intake.stamps if target not in settled]
    return {t: holders[t] for t in new_targets if holders.get(t, t) != t}


def _takes_away(before: Entries, after: Entries) -> bool:
    """Whether a target, an item or a text went. Closeness is there to move."""
    deltas = deltas_between(before, after).values()
    return any(not delta.exists or _loses_a_value(delta) for delta in deltas)


def _loses_a_value(delta: Delta) -> bool:
    """And not only moves one within its list."""
    came = {(name, identity(value)) for name, (_, value) in delta.came()}
    went = ((name, value) for name, (_, value) in delta.went() if value and name != "closeness")
    return any((name, identity(value)) not in came for name, value in went)
