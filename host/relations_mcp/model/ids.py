"""Which target an id means, and which ids are probably one person's.

Ids and aliases resolve only exactly, as they do on the board. A likeness of spelling is a guess to
point out.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .errors import RefusalError
from .store import Entries, as_list, entry_of
from .text import listing, search_key


def aliases_of(store: Entries, target: str) -> list[str]:
    aliases = as_list((entry_of(store, target) or {}).get("aliases"))
    return [alias for alias in aliases if isinstance(alias, str)]


def every_id(store: Entries) -> list[str]:
    """The targets' ids and aliases."""
    return [name for target in store for name in (target, *aliases_of(store, target))]


def holders_by_alias(store: Entries) -> dict[str, str]:
    """For looking up many ids, where `meanings` would scan the store for each."""
    return {a: target for target in store for a in aliases_of(store, target) if a != "self"}


def meanings(store: Entries, target_id: str, owner_id: str) -> list[str]:
    """The targets that the id can mean. Only a hand edit or an import makes that several."""
    if target_id == "self":  # whatever a hand or a program has written among some aliases
        return ["self"] if "self" in store else []
    for name in (target_id, owner_id) if target_id == "owner" else (target_id,):
        if name in store:
            return [name]
        if holders := [target for target in store if name in aliases_of(store, target)]:
            return holders
    return []


def resolve(store: Entries, target_id: str, owner_id: str) -> str:
    """The target with that id or alias, or else the id that a new one would get.

    `owner` means OWNER_ID, unless it is a target or an alias itself.
    """
    targets = meanings(store, target_id, owner_id)
    if len(targets) > 1:
        raise RefusalError(
            "ambiguous-id",
            f"{target_id!r} is an alias of more than one target: {listing(targets)}. Use one of "
            "those ids, and remove the alias from the others.",
            id=target_id,
            holders=targets,
        )
    if targets:
        return targets[0]
    return owner_id if target_id == "owner" else target_id


def new_clashes(before: Entries, after: Entries) -> dict[str, list[str]]:
    """The ids that mean more targets than they did, and more than one, with those targets."""
    changed = [target for target in after if after[target] is not before.get(target)]
    if all(t in before and aliases_of(after, t) == aliases_of(before, t) for t in changed):
        return {}
    was = _claimants(before)
    return {
        name: targets
        for name, targets in _claimants(after).items()
        if len(targets) > max(1, len(was.get(name, ())))
    }


def check_ids(before: Entries, after: Entries, owner_id: str) -> None:
    """The one check that no change of ours makes an id mean two targets."""
    for name, targets in new_clashes(before, after).items():
        if name == "self":
            text = "Nothing was changed: 'self' always means you, and is no alias."
            raise RefusalError("self-is-fixed", text)
        raise _taken(name, targets, meanings(before, name, name) or targets[:1])
    claimants = [] if "owner" in after else meanings(after, "owner", "owner")
    if claimants and not meanings(before, "owner", "owner"):
        owners = meanings(after, owner_id, owner_id)
        if owners and owners != claimants:
            raise _taken("owner", [*owners, *claimants], owners)


def _claimants(store: Entries) -> dict[str, list[str]]:
    """By id: the target that has it, first, and those that have it as an alias."""
    claimants = {name: [name] for name in ("self", *store)}
    for target in store:
        for alias in set(aliases_of(store, target)) - {target}:
            claimants.setdefault(alias, []).append(target)
    return claimants


def _taken(name: str, targets: list[str], holders: list[str]) -> RefusalError:
    newcomer = next((target for target in targets if target not in holders), targets[-1])
    why = "is a target of its own" if name in holders else f"already means {listing(holders)}"
    cure = (
        f"If that is the same one as {newcomer!r}, merge them, with merge_from or "
        "`relations merge`."
    )
    if newcomer == name:
        cure = "To make it a target, first remove that alias."
    kind = "id" if newcomer == name else "alias"
    text = f"Nothing was changed: the {kind} {name!r} {why}. {cure}"
    return RefusalError("id-taken", text, id=name, holders=holders)


# These are looked for in a search key, which has neither capitals nor katakana.
_TITLE = re.compile(r"(mr|mrs|ms|miss|dr|prof)[\s._-]+(?=\w)")
_HONORIFIC = re.compile(
    r"(?<=\w)(?:\s?(?:さん|ちゃん|たん|くん|君|さま|様|殿|氏|先生|せんせい|先輩|せんぱい"
    r"|社長|部長|課長|店長|씨|선생님|님|[\s_-](?:san|chan|kun|sama|sensei))){1,2}$"
)
_POLITE_PREFIX = re.compile("^お(?=[母父兄姉]|かあ|とう|ばあ|じい|にい|ねえ)")
_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]")
_MARK = r"[\s.,_@=・·'’\u2010-\u2015\u200b-\u200f\u2060\ufeff-]"
# Between digits they count: room 1-11 is not room 11-1.
_SEPARATOR = re.compile(rf"(?<!\d){_MARK}|{_MARK}(?!\d)")
# Family names keep older forms of kanji, and others type the everyday ones.
_EVERYDAY_KANJI = str.maketrans("髙﨑𠮷邊邉齋齊澤濱廣嶋櫻國", "高崎吉辺辺斎斉沢浜広島桜国")


class Namesake(NamedTuple):
    """One of the household, whose name has been used as an id."""

    target: str
    whose: str  # such as "the owner's"


class _Name(NamedTuple):
    bare: str
    title: str


class Spellings:
    """Names, ready for any number of look-ups."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_bare_name: dict[str, dict[str, str]] = defaultdict(dict)
        for name in names:
            bare, title = _parsed(name)
            self._by_bare_name[bare][name] = title

    def of(self, name: str) -> list[str]:
        """The others that differ from it only in case, width, kana, accents, separators, a kanji's
        form or an honorific. Mr Sato may be Sato, but is not Mrs Sato."""
        bare, title = _parsed(name)
        return [
            other
            for other, its_title in self._by_bare_name.get(bare, {}).items()
            if other != name and (title == its_title or not title or not its_title)
        ]


class KnownTargets:
    """A store's ids and aliases, ready for any number of look-ups."""

    def __init__(self, store: Entries) -> None:
        holders = {alias: target for target in store for alias in aliases_of(store, target)}
        self._targets = holders | {target: target for target in store}
        self._spellings = Spellings(self._targets)

    def spelt_like(self, name: str) -> list[str]:
        """The targets, other than its own, of which it is probably another spelling."""
        targets = dict.fromkeys(self._targets[other] for other in self._spellings.of(name))
        return [target for target in targets if target != self._targets.get(name)]


def bare_name(name: str) -> str:
    return _parsed(name).bare


def _parsed(name: str) -> _Name:
    key = search_key(name).translate(_EVERYDAY_KANJI)
    title = ""
    if titled := _TITLE.match(key):
        title = titled[1]
        key = key[titled.end() :]
    bare = _EMOJI.sub("", key).strip()
    for decoration in (_HONORIFIC, _POLITE_PREFIX, _SEPARATOR):
        bare = decoration.sub("", bare)
    return _Name(bare or key, title)
