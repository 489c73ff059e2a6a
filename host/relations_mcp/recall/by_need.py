from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Answer = TypeVar("Answer")


class ByNeed(dict[Key, Answer]):
    """Works an answer out when it is first asked for, and keeps it."""

    def __init__(self, work_out: Callable[[Key], Answer]) -> None:
        self._work_out = work_out

    def __missing__(self, key: Key) -> Answer:
        self[key] = self._work_out(key)
        return self[key]
