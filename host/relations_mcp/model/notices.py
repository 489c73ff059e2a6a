"""What a call has to say beside its result. It is a value until a front prints it.

Where a reply is short of room, prose gives way, and commands and set-aside files stay whole.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from json.encoder import encode_basestring as quote
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from .text import fitting, sendable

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


MOST_NOTICES = 2_000  # characters

_SHORTER_AND_SHORTER = (400, 200, 140, 100, 70, 50, 30, 10)


def room_for_notices(budget: int) -> int:
    """In a read that is cut."""
    return min(MOST_NOTICES, budget * 3 // 5)


def joined(notices: Sequence[Notice], room: int = MOST_NOTICES) -> str:
    """One notice a line, in at most `room` characters as a JSON string."""
    text = sendable("\n".join(map(str, notices)))
    urgent_first = sorted(notices, key=lambda notice: not notice.needs_the_owner)
    for longest in _SHORTER_AND_SHORTER:
        if len(quote(text)) <= room:
            return text
        lines = ["".join(_shortened(part, longest) for part in n.parts) for n in urgent_first]
        text = sendable("\n".join(lines))
    return text if len(quote(text)) <= room else text[: fitting(text, room - 1)] + "…"


def _shortened(part: Part, longest: int) -> str:
    """Prose keeps its end, as it tends to open with a long path."""
    if not isinstance(part, str) or len(part) <= longest:
        return str(part)
    return f"{part[: longest // 3]}…{part[-2 * longest // 3 :]}"
