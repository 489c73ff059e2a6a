from collections.abc import Sequence

from .terms import Worded, worded

_MOST_TEXTS = 30_000  # three stores of 400 KB have about 20,000


class Workings:
    """The terms of the texts that one server has compared. Few change from one call to the next."""

    def __init__(self) -> None:
        self._known: dict[str, Worded] = {}

    def worded(self, texts: Sequence[str]) -> list[Worded]:
        if len(self._known) > _MOST_TEXTS:
            self._known = {}  # not cleared, since another thread may be reading it
        known = self._known
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, worded(new), strict=True))
        return [known[text] for text in texts]
