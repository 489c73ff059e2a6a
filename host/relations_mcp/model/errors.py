from collections.abc import Iterable
from typing import Literal

from .notices import Notice

Reason = Literal[
    "blank",
    "too-long",
    "store-full",
    "no-such-target",
    "no-such-item",
    "ambiguous-id",
    "id-taken",
    "self-is-fixed",
    "bad-until",
    "other-until",
    "no-such-change",
    "nothing-to-undo",
    "not-yours",
    "change-erased",
    "later-merge",
    "parted-since",
    "stale",
    "bad-topic",
    "is-private",
]


class RelationsError(Exception):
    """Something a user can act on. The text says what happened, where, and what to do."""

    notices: tuple[Notice, ...] = ()  # of what the call did before it failed

    def with_notices(self, notices: Iterable[Notice]) -> "RelationsError":
        self.notices += tuple(notices)
        return self

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *map(str, self.notices)])


class RefusalError(RelationsError):
    """A change that was not made. With `reason` and `details`, a front can word it itself."""

    def __init__(self, reason: Reason, message: str, **details: object) -> None:
        super().__init__(message)
        self.reason = reason
        self.details = details
