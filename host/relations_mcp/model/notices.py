"""What a call has to say beside its result. It is a value until a front prints it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

# For a front that treats some notices apart, or words them itself.
Kind = Literal["remark", "board"]


@dataclass(frozen=True)
class Command:
    """A line for the owner to paste into a shell."""

    line: str

    def __str__(self) -> str:
        return f"`{self.line}`"


class Run(NamedTuple):
    """A `relations` command, until the service makes it one for the character in question."""

    words: tuple[str, ...]


class Rollback(NamedTuple):
    """A version, until the service has set it aside and made the command that brings it back."""

    kind: Literal["unapplied", "before"]
    store: dict[str, Any]


Part = str | Command | Run | Rollback | PurePath  # the last is a file that has been set aside


@dataclass(frozen=True, init=False)
class Notice:
    parts: tuple[Part, ...]
    kind: Kind

    def __init__(self, *parts: Part, kind: Kind = "remark") -> None:
        object.__setattr__(self, "parts", parts)
        object.__setattr__(self, "kind", kind)

    @property
    def needs_the_owner(self) -> bool:
        """Most such are said only once, so a reply that is short of room keeps them first."""
        return self.kind == "board" or any(not isinstance(part, str) for part in self.parts)

    def with_commands(self, command: Callable[..., str]) -> "Notice":
        """`command` makes the line for a shell out of the words of each `Run`."""
        parts = (Command(command(*p.words)) if isinstance(p, Run) else p for p in self.parts)
        return Notice(*parts, kind=self.kind)

    def __str__(self) -> str:
        return "".join(map(str, self.parts))
