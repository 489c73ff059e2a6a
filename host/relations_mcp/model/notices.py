"""What a call has to say beside its result. It is a value until a front prints it."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

# For a front that treats some notices apart, or words them itself.
Kind = Literal["remark", "board"]


@dataclass(frozen=True)
class Command:
    """A line for the owner to paste into a shell."""

    line: str

    def __str__(self) -> str:
        return f"`{self.line}`"


Part = str | Command | PurePath  # prose, a command, or a file that has been set aside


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

    def __str__(self) -> str:
        return "".join(map(str, self.parts))
