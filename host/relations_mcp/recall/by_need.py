"""Two ways to work an answer out only once."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

Key = TypeVar("Key")
Answer = TypeVar("Answer")

_MOST_TEXTS = 30_000  # three stores of 400 KB have about 20,000


class ByNeed(dict[Key, Answer]):
    """Works an answer out when it is first asked for, and keeps it."""

    def __init__(self, work_out: Callable[[Key], Answer]) -> None:
        self._work_out = work_out

    def __missing__(self, key: Key) -> Answer:
        self[key] = self._work_out(key)
        return self[key]


class ForEachText(Generic[Answer]):
    """Decorates a function that answers for many texts at once, so that it gets only new ones.

    Few of a store's texts change from one call to the next.
    """

    def __init__(self, work_out: Callable[[list[str]], Iterable[Answer]]) -> None:
        self._work_out = work_out
        self._known: dict[str, Answer] = {}

    def __call__(self, texts: Sequence[str]) -> list[Answer]:
        if len(self._known) > _MOST_TEXTS:
            self._known = {}  # not cleared, since another thread may be reading it
        known = self._known
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, self._work_out(new), strict=True))
        return list(map(known.__getitem__, texts))
