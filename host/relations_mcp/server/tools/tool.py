from collections.abc import Callable
from dataclasses import dataclass

from ..arguments import TEXT, Argument

SINCE = "an ISO date or time, or an age: 30m, 12h, 3d."


@dataclass(frozen=True)
class Tool:
    title: str
    description: str
    arguments: dict[str, Argument]
    run: Callable[..., str]  # takes `Relations`, then the arguments by name
    is_read_only: bool = False
    is_destructive: bool = False  # in MCP's sense: it may do more than add
    is_idempotent: bool = True


def target_argument(owner_id: str) -> Argument:
    return Argument(TEXT, f"'self', '{owner_id}', or another's id or alias.", is_required=True)
