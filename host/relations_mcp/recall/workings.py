"""What one server has worked out of its texts. Few of them change from one call to the next.

Nothing here changes a reply, so it can be thrown away at any moment.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from .day_words import leaning
from .similar import Similar
from .terms import worded

Answer = TypeVar("Answer")

_MOST_TEXTS = 30_000  # three stores of 400 KB have about 20,000


class Workings:
    def __init__(self) -> None:
        self.worded = _ForEachText(worded)
        self.leaning = _ForEachText(leaning)
        self._compared: dict[Hashable, tuple[list[str], Similar]] = {}

    def similar(self, entry: Hashable, items: list[str]) -> Similar:
        """The next page, or the next read, finds most entries unchanged."""
        last_items, similar = self._compared.get(entry, ([], None))
        if similar is None or items != last_items:
            similar = Similar(self.worded(items))
            self._compared[entry] = items, similar
        return similar


class _ForEachText(Generic[Answer]):
    """Wraps a function that answers for many texts at once, so that it gets only new ones."""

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
