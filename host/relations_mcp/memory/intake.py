"""The one way in for a version from outside: a hand edit, a pull or an import.

Each of them works out an `Ancestry`, which says what its author had seen. The merge and its
result are the same for all; only what needs saying differs.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from .entry import Entry
from .merge import merge
from .text import listing
from .version import Entries, same


@dataclass(frozen=True)
class Ancestry:
    ancestors: Mapping[str, Entry | None] = field(default_factory=dict)
    # The targets that the version lacks, unless its author can't have seen them:
    drops: Collection[str] = ()  # deleted on purpose
    spared: Collection[str] = ()  # perhaps never seen
    refused: Collection[str] = ()  # too many to be meant


class Advice(NamedTuple):
    """A notice to be. If it has a command or a version to set aside, its text leads up to that."""

    text: str
    command: tuple[str, ...] = ()
    aside: tuple[Literal["unapplied", "before"], Entries] | None = None  # for `import --replace`


@dataclass(frozen=True)
class Intake:
    store: Entries
    theirs: Entries = field(default_factory=dict)  # the outside version, less what is forgotten
    lost: Mapping[str, Entry] = field(default_factory=dict)
    stamps: Collection[str] = ()  # the targets whose `updated_at` has to move
    advice: tuple[Advice, ...] = ()

    def saying(self, *advice: Advice) -> "Intake":
        return replace(self, advice=(*self.advice, *advice))


def take_in(
    name: str, ours: Entries, offered: Entries, ancestry: Ancestry, forgotten: Collection[str]
) -> Intake:
    theirs = {target: entry for target, entry in offered.items() if target not in forgotten}
    merged = merge(ours, theirs, ancestry.ancestors, set(ancestry.drops))
    changed = [t for t, entry in merged.store.items() if t not in ours or not same(ours[t], entry)]
    intake = Intake(merged.store, theirs, merged.lost, changed)
    if ancestry.refused:
        text = (
            f"{name} was missing most of its targets ({listing([*ancestry.refused])}). They were "
            "kept. If that was meant, run"
        )
        return intake.saying(Advice(text, aside=("unapplied", theirs)))
    return intake


def take_in_import(ours: Entries, offered: Entries, forgotten: Collection[str]) -> Intake:
    """It has no ancestor, so it removes nothing. A new target keeps its own date."""
    intake = take_in("The file", ours, offered, Ancestry(), forgotten)
    intake = replace(intake, stamps=[target for target in intake.stamps if target in ours])
    return intake.saying(*left_out("The file", forgotten))


def left_out(name: str, forgotten: Collection[str]) -> list[Advice]:
    return [Advice(f"{name} held a forgotten entry, which was left out.")] if forgotten else []
