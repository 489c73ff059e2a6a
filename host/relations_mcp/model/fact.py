"""Which fact a stored value is, and where it came from. The file says only what is remembered."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from .delta import identity
from .store import now


class Fact(NamedTuple):
    """An item of a list, or the whole value of another field.

    Its field and value never change. One that is moved, reworded or given another day is replaced
    by a new fact. So an id names exactly what its holder has seen.
    """

    id: int  # 0 if the ledger doesn't know the value
    person: int
    field: str
    value: Any
    change: int = 0  # that first told it. It orders what was learned in one second.
    learned_at: int = 0  # 0 if it is older than history
    told_at: int = 0  # later, if it has been told again while it was held
    changed_at: int = 0  # later, if it has had a new day, or an undo has brought it back
    told_by: int = 0  # the change that last told it
    replaces: int | None = None
    was_private: bool = False  # itself, or a fact that replaced it
    removed_by: int | None = None  # the number of a change
    became: int | None = None  # the fact that took its place, if one did
    is_item: bool = True  # of a list
    is_unapplied: bool = False  # an editor or a file offered it, but it was never held

    @property
    def is_held(self) -> bool:
        return self.removed_by is None

    @property
    def learned_on(self) -> date | None:
        return date.fromtimestamp(self.learned_at) if self.learned_at else None


class Removal(NamedTuple):
    """A fact that was taken out on purpose: not moved, made private, undone or erased."""

    target: str  # the person's id of today
    fact: Fact
    at: int


class Facts:
    """The facts that one character holds, by their place in its store."""

    def __init__(
        self,
        held: Iterable[tuple[str, Fact]] = (),
        first_at: int = 0,
        removed_values: Iterable[Removal] = (),
    ) -> None:
        """`held` has each fact with its target."""
        self._held = {(target, fact.field, identity(fact.value)): fact for target, fact in held}
        self.first_day = date.fromtimestamp(first_at or now())  # of history
        self.removed_values = list(removed_values)  # of profiles, oldest first

    def __iter__(self) -> Iterator[tuple[str, Fact]]:
        return ((target, fact) for (target, _, _), fact in self._held.items())

    def of(self, target: str, field: str, value: Any) -> Fact:
        return self._held.get((target, field, identity(value))) or Fact(0, 0, field, value)

    @property
    def before(self) -> str:
        """In place of the day of a fact that is older than history."""
        return f"before {self.first_day}"
