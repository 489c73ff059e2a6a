"""A new version of a store, with what its writer means by it. This is what gets committed."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .delta import identity
from .fact import Fact
from .store import Entries, Entry

Source = Literal["Claude", "CLI", "page", "hand edit", "board"]


class Spot(NamedTuple):
    """Where a value stands in a store."""

    target: str
    field: str
    value: Hashable

    @classmethod
    def of(cls, target: str, field: str, value: Any) -> "Spot":
        return cls(target, field, identity(value))


@dataclass(frozen=True)
class Meaning:
    """What the two versions don't show. A text that only changes its list or its day needs no
    word here: it is the same fact."""

    merged: Mapping[str, str] = field(default_factory=dict)  # each id that goes, and into whom
    is_merge_asked: bool = False  # by `merge_from`, and not by an undo or a file
    # The ids that come out of a merge again, each with its person if that is known.
    parted: Mapping[str, int | None] = field(default_factory=dict)
    corrected: Mapping[Spot, Spot] = field(default_factory=dict)  # each new text, and the old one
    # A `replace` doesn't say that: a secret hides the old text, but the new one is not its heir.
    are_corrections_stated: bool = True
    told_anew: Collection[Spot] = ()  # news, though the same words were there
    # Told again while held. An undo gives the change that had told it before.
    confirmed: Mapping[Spot, int | None] = field(default_factory=dict)
    restored: Mapping[Spot, Fact] = field(default_factory=dict)  # by an undo
    undoes: int | None = None


@dataclass(frozen=True)
class Change:
    store: Entries
    meaning: Meaning | None  # None for a version from outside, which the matcher reads
    stamps: Collection[str] = ()  # the targets that get a new `updated_at`
    lost: Mapping[str, Entry] = field(default_factory=dict)  # the values that lost a conflict
    saved: Entries = field(default_factory=dict)  # what an editor saved, if it was merged
    at: int | None = None  # if it was made earlier than it is committed
    written_at: Mapping[str, int] = field(default_factory=dict)  # by target: no fact is later
