"""The one matcher: what a hand edit, a pull or an import meant, which no file says.

It names the merges and the corrections, so that history has the same events as for our own
operations. It changes nothing that is remembered.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date

from ..model.change import Meaning, Spot
from ..model.delta import Delta, Placed
from ..model.ids import holders_by_alias
from ..model.marks import fact_key, last_day
from ..model.profile import topic_key
from ..model.store import FACT_LISTS, PROFILE, Entries, dump, entry_of, instant, now, texts_in

_Values = Iterable[tuple[str, Placed]]  # by field


def meaning_of(deltas: Mapping[str, Delta]) -> Meaning:
    dropped = {target for target, delta in deltas.items() if delta.existed and not delta.exists}
    created = {target for target, delta in deltas.items() if delta.exists and not delta.existed}
    merged = dict(_renamings(deltas, dropped, created))
    parted: dict[str, int | None] = {}
    corrected: dict[Spot, Spot] = {}
    confirmed: dict[Spot, int | None] = {}
    for target, delta in deltas.items():
        # Another computer's merge drops an id and gives it to someone as an alias.
        merged |= dict.fromkeys(dropped & _aliases(delta.came()), target)
        parted |= dict.fromkeys(created & _aliases(delta.went()))
        corrected |= _corrections_in(target, delta)
        confirmed |= dict.fromkeys(_endings_in(target, delta))
    return Meaning(merged=merged, parted=parted, corrected=corrected, confirmed=confirmed)


def told_again(before: Entries, after: Entries) -> Iterator[Spot]:
    """For a board's file. A program there moves a value of a profile past the later ones of its
    topic when it is true again."""
    for target in before.keys() & after.keys():
        old, new = (texts_in(entry_of(store, target) or {}, PROFILE) for store in (before, after))
        lasts = {topic_key(item): item for item in old} if old != new else {}
        held = set(old)
        passed = set()  # the topics whose last value lies behind
        for item in new if lasts else ():
            topic = topic_key(item)
            if item == lasts.get(topic):
                passed.add(topic)
            elif topic and topic in passed and item in held:
                yield Spot.of(target, PROFILE, item)


def written_at(incoming: Entries, store: Entries) -> dict[str, int]:
    """By their targets in `store`. A year-old "exam tomorrow" is not today's news."""
    holders = holders_by_alias(store)
    times: dict[str, int] = {}
    for name in incoming:
        if at := instant(entry_of(incoming, name)):
            target = name if name in store else holders.get(name, name)
            times[target] = max(1, int(min(at, times.get(target, at))))
    return times


def _corrections_in(target: str, delta: Delta) -> dict[Spot, Spot]:
    """Each new text, with the one that it rewords. A change that drops several is a tidying,
    unless it has put as many in their places."""
    before = _texts(target, delta.went())
    after = _texts(target, delta.came())
    went = [spot for key, spot in before.items() if key not in after]
    came = [spot for key, spot in after.items() if key not in before]
    if len(went) == 1:
        return dict.fromkeys(came, went[0])
    if [spot.field for spot in went] == [spot.field for spot in came]:
        return dict(zip(came, went, strict=True))
    return {}


def _endings_in(target: str, delta: Delta) -> list[Spot]:
    """The values of a profile that are told to be over, and don't just make way for a new one."""
    went = {fact_key(text) for text in _profile(delta.went())}
    came = _profile(delta.came())
    new_topics = {topic_key(text) for text in came if fact_key(text) not in went}
    today = date.fromtimestamp(now())
    over = (text for text in came if (last_day(text) or today) < today)
    return [Spot.of(target, PROFILE, text) for text in over if topic_key(text) not in new_topics]


def _profile(values: _Values) -> list[str]:
    return [value for name, (_, value) in values if name == PROFILE and isinstance(value, str)]


def _renamings(
    deltas: Mapping[str, Delta], dropped: set[str], created: set[str]
) -> Iterator[tuple[str, str]]:
    """A hand has retyped an id if the entry and its stamp are as they were."""
    by_content = {
        _content(deltas[target].old_stamp, deltas[target].went()): target
        for target in sorted(dropped)
        if deltas[target].old_stamp
    }
    for target in sorted(created) if by_content else ():
        content = _content(deltas[target].new_stamp, deltas[target].came())
        if content in by_content:
            yield by_content.pop(content), target


def _content(stamp: object, values: _Values) -> str:
    return dump([stamp, sorted(dump([name, placed]) for name, placed in values)])


def _aliases(values: _Values) -> set[str]:
    return {value for name, (_, value) in values if name == "aliases" and isinstance(value, str)}


def _texts(target: str, values: _Values) -> dict[str, Spot]:
    """By fact key."""
    return {
        fact_key(value): Spot.of(target, name, value)
        for name, (_, value) in values
        if name in FACT_LISTS and isinstance(value, str)
    }
