"""Works out what an outside edit of the host copy meant, given that its buffer may be stale.

The only trace of which version an editor read is each entry's `updated_at`. It never repeats, so
it names one of the entry's versions, and history says which change made that version. Order comes
from those changes' numbers; the clock is asked only about what happened before history began.
"""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from ..model.audience import is_private
from ..model.delta import identity
from ..model.event import EntryChange, Event
from ..model.ids import aliases_of, new_clashes
from ..model.notices import Notice, Rollback
from ..model.store import PROFILE, STAMP, Entries, Entry, entry_of, instant, same
from ..model.text import listing
from .merge import Ancestry, Intake, drops_most, left_out, take_in

_OUR_OWN_LISTS = ("pinned", "aliases", PROFILE)  # and the private one, however its key is spelt


@dataclass(frozen=True)
class Past:
    # Each change to a target, newest first, with the entry as it was before.
    versions: Callable[[str], Iterator[tuple[Event, EntryChange, Entry | None]]]
    was_stamped: Callable[[str, float], bool]  # whether the target ever had that `updated_at` here
    change_that_gave: Callable[[str, object], int]  # the target that `updated_at`, or 0
    is_trimmed: bool  # its oldest changes are gone
    last_change: int
    last_change_in_copy: int  # later ones never reached the copy, and so no editor


def take_in_saved(
    name: str, ours: Entries, edited: Entries, past: Past, forgotten: Collection[str]
) -> Intake:
    """For a copy that some editor saved."""
    ancestry = _ancestry(ours, edited, past)
    omitted = _omitted_by_a_program(edited, ancestry)
    edited = edited | {t: (entry_of(edited, t) or {}) | lists for t, lists in omitted.items()}
    intake = _take_in(name, ours, edited, ancestry, forgotten)
    if omitted:
        lists = listing([f"{target}.{field}" for target in omitted for field in omitted[target]])
        text = f"A program rewrote {name} without {lists}, which it may not know of."
        intake = intake.saying(Notice(f"{text} That was kept. An empty list would clear it."))
    # What a hand has typed stays as typed. Only a clash that this merge would make is ours.
    typed = new_clashes(ours, intake.theirs)
    made = {a: targets for a, targets in new_clashes(ours, intake.store).items() if a not in typed}
    intake = intake.without_aliases(name, ours, made)
    kept = {target: intake.store[target] for target in intake.store.keys() - set(ancestry.spared)}
    if not ancestry.refused and kept != intake.theirs:
        text = (
            f"{name} was saved from an older version; later changes were kept. To roll them back,"
        )
        intake = intake.saying(Notice(f"{text} run ", Rollback("unapplied", intake.theirs), "."))
    return replace(intake, stamps=())  # the file stays as it was typed


def take_in_given_out(
    ours: Entries, given_out: Entries, edited: Entries, forgotten: Collection[str]
) -> Intake:
    """For an edit of a version that we know exactly."""
    missing = [target for target in given_out if target not in edited and target in ours]
    drops = {target for target in missing if same(ours[target], given_out[target])}
    spared = [target for target in missing if target not in drops]
    ancestors = {target: entry_of(given_out, target) for target in given_out}
    intake = _take_in("The edit", ours, edited, Ancestry(ancestors, drops, spared), forgotten)
    if given_out.keys() != ours.keys():  # a part of the store says nothing of the whole's order
        intake = replace(intake, store={t: intake.store[t] for t in _order(ours, intake.store)})
    if lost := [f"{target}.{name}" for target, entry in intake.lost.items() for name in entry]:
        text = f"Changed meanwhile, and kept: {listing(lost)}. What you typed is in the history."
        intake = intake.saying(Notice(text))
    return intake


def _take_in(
    name: str, ours: Entries, edited: Entries, ancestry: Ancestry, forgotten: Collection[str]
) -> Intake:
    intake = take_in(name, ours, edited, ancestry, forgotten)
    intake = replace(intake, store={t: intake.store[t] for t in _order(edited, intake.store)})
    if ancestry.spared:
        text = (
            f"{name} lacks {listing([*ancestry.spared])}, which was kept: its last change is "
            "newer than all else in that file, so the editor may never have seen that. To "
            "delete a target, use `relations edit`, or erase it with forget_relation or "
            "`relations forget`."
        )
        intake = intake.saying(Notice(text))
    return intake.saying(*left_out(name, forgotten))


def _omitted_by_a_program(edited: Entries, ancestry: Ancestry) -> dict[str, Entry]:
    """By target. A hand leaves `updated_at` alone, and a program that sets it may write only the
    fields that the original server had."""
    omitted = {}
    for target in edited:
        entry, ancestor = entry_of(edited, target) or {}, ancestry.ancestors[target] or {}
        own = [name for name in ancestor if name in _OUR_OWN_LISTS or is_private(name)]
        missing = [name for name in own if ancestor[name] and name not in entry]
        if missing and entry.get(STAMP) != ancestor.get(STAMP):
            omitted[target] = {name: ancestor[name] for name in missing}
    return omitted


def _order(model: Entries, store: Entries) -> list[str]:
    return [target for target in {**model, **store} if target in store]


def _ancestry(ours: Entries, edited: Entries, past: Past) -> Ancestry:
    entries = {target: entry_of(edited, target) or {} for target in edited}
    ancestors = {t: _ancestor(t, entry_of(ours, t), entry, past) for t, entry in entries.items()}
    newcomers = {target: entry for target, entry in entries.items() if target not in ours}
    absent = [target for target in ours if target not in edited]
    renamed = [target for target in absent if _is_renamed(target, ours, newcomers)]
    missing = [target for target in absent if target not in renamed]
    if not missing:
        return Ancestry(ancestors, renamed)
    seen = max((past.change_that_gave(t, e.get(STAMP)) for t, e in entries.items()), default=0)
    newest = max(map(_time, entries.values()), default=-math.inf)
    drops, spared, unseen = [], [], []
    for target in missing:
        creation, latest = _changes_of(target, past)
        predates_history = not latest and not past.is_trimmed
        if creation > past.last_change_in_copy:
            unseen.append(target)
        elif seen >= max(latest, 1) or (
            predates_history and _time(entry_of(ours, target)) <= newest
        ):
            drops.append(target)
        else:
            spared.append(target)
    if drops_most(drops + spared, of=ours.keys() - set(unseen)):
        return Ancestry(ancestors, renamed, refused=drops + spared)
    return Ancestry(ancestors, renamed + drops, spared)


def _is_renamed(target: str, ours: Entries, newcomers: Entries) -> bool:
    """Its entry stands under a new id with its latest stamp, so the editor has seen all of it."""
    entry = entry_of(ours, target) or {}
    return STAMP in entry and any(
        new.get(STAMP) == entry[STAMP] and (new == entry or target in aliases_of(newcomers, name))
        for name, new in newcomers.items()
    )


def _time(entry: Entry | None) -> float:
    return instant(entry) or -math.inf


def _changes_of(target: str, past: Past) -> tuple[int, int]:
    """The change that created the target, and the last one that an editor has to have seen before
    it may delete it. Either is 0 if history doesn't reach it."""
    latest = 0
    for event, _, before in past.versions(target):
        if not latest and (before is None or event.source != "hand edit"):
            latest = event.change
        if before is None:
            return event.change, latest
    return 0, latest


def _ancestor(target: str, entry: Entry | None, edited: Entry, past: Past) -> Entry | None:
    """The version that the editor started from. `entry` walks back from the current one."""
    stamp = edited.get(STAMP)
    in_copy = entry

    def matches(version: Entry | None) -> bool:
        return version is not None and version.get(STAMP) == stamp

    if past.last_change_in_copy == past.last_change and matches(entry):
        return entry  # the usual case, which needs no history
    for event, change, before in past.versions(target):
        if event.change > past.last_change_in_copy:
            in_copy = before
        elif matches(entry):
            return entry
        elif change.from_saved and matches(saved := change.from_saved.before(entry)):
            return saved  # an editor that saved before, and has not reloaded
        elif in_copy is None and entry is None and event.source == "hand edit":
            return None  # cut out by hand, and now pasted back
        entry = before
    if matches(entry):
        return entry
    if stamp is None or in_copy is None:
        return None  # typed anew, so it adds and removes nothing
    if _time(edited) > _time(in_copy) and not past.was_stamped(target, _time(edited)):
        return in_copy  # the editor moved the stamp itself, as the original server does
    return _shared(edited, entry or {})  # a buffer older than the history


def _shared(edited: Entry, oldest: Entry) -> Entry:
    """What a buffer has in common with the oldest known version. With that as its ancestor, it
    removes nothing, wins no conflict, and brings back nothing that history saw go."""
    shared = {STAMP: edited[STAMP]}
    for name, value in edited.items():
        if isinstance(value, list) and isinstance(oldest.get(name), list):
            held = set(map(identity, oldest[name]))
            shared[name] = [item for item in value if identity(item) in held]
        elif name in oldest and same(value, oldest[name]):
            shared[name] = value
    return shared
