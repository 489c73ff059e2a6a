"""Fits a read into its budget, page by page, in whichever form it is told.

A page is a stretch of the order in `order.py`. A long value stands there shortened, and again in
full at the end. The order depends on the budget but not on the room that a reply's notices leave,
so the pages together hold everything.
"""

import zlib
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeVar

from ..model.fact import Fact
from ..model.notices import Notice, joined, room_for_notices
from ..model.store import Stores
from ..model.text import clip, counted
from .groups import Group
from .items import HEADLINE, Item, as_text, compact
from .knowledge import Knowledge
from .order import Order

WAKING_BUDGET = 4_000  # what Claude is told to wake up with

# An offset is a position in the order, and then four digits that stand for the memories. So the
# server that gets it back can tell that they have changed, though it may be another process.
# Any other number is a plain position, as a caller's own 10000 or 99999 is meant to be.
_CHECKS = 10_000
_OUR_CHECKS = range(1_001, 9_000)
_FRAME = 300  # what a reply takes beside its values, with its notice of the cut
_LEAST_PIECE = 20
_LARGE_STORE = 20_000  # characters: no read holds it whole
_HAS_CHANGED = (
    "The memory has changed since the last page, so items may be skipped or repeated. To see all, "
    "start again without offset."
)

Line = TypeVar("Line")


class Part(NamedTuple):
    """What a page tells of an item: its value, or a part of a long one."""

    item: Item
    group: Group
    content: Any
    is_a_page: bool = False  # by itself

    @property
    def is_most_of_it(self) -> bool:
        value = self.item.value
        return self.content is value or 2 * len(self.content) > len(as_text(value))


class Form(Protocol[Line]):
    """JSON, or a brief."""

    def size(self, content: Any) -> int:
        """The least room that it takes."""

    def lines(self, parts: Sequence[Part]) -> list[Line]:
        """One for each part. This is done once, and `text` many times."""

    def text(self, lines: Sequence[Line], notices: Sequence[str]) -> str: ...


class Reply(NamedTuple):
    text: str
    shown: list[Fact]  # the character's own facts that it shows, each whole or for the most part


class Fitted(NamedTuple):
    text: str
    parts: Sequence[Part]


def whole(items: Iterable[Item]) -> list[Part]:
    return [Part(item, Group.REST, item.value) for item in items]


def reply_of(knowledge: Knowledge, text: str, parts: Iterable[Part]) -> Reply:
    own = (part for part in parts if part.item.character == knowledge.character)
    return Reply(text, [knowledge.fact(p.item) for p in own if p.item.field and p.is_most_of_it])


def fit(
    lines: Sequence[Line],
    text_of: Callable[[Sequence[Line], Sequence[str]], str],
    budget: int,
    notices: Sequence[Notice] = (),
    remarks: Callable[[int], list[str]] = lambda count: [],
    at_least: int = 0,
) -> tuple[str, int]:
    """The text of as many of the first lines as fit, and how many those are. `remarks` says what to
    say beside the notices if so many do."""
    said = joined(notices, room_for_notices(budget))

    def text(count: int, said: str = said) -> str:
        return text_of(lines[:count], list(filter(None, [*remarks(count), said])))

    if len(everything := text(len(lines))) < budget:
        return everything, len(lines)
    count = bisect_left(range(1, len(lines)), budget, key=lambda count: len(text(count)))
    if count >= at_least and len(fitted := text(count)) < budget:
        return fitted, count
    spare = budget - len(text(at_least, said="")) - _LEAST_PIECE
    return text(at_least, joined(notices, spare) if spare > 2 else ""), at_least


def fit_closest(
    form: Form[Line], items: list[Item], budget: int, notices: Sequence[Notice]
) -> Fitted:
    """Best first. Items are whole or left out."""

    def remarks(count: int) -> list[str]:
        missing = len(items) - count
        return [f"{missing} of the closest didn't fit the budget."] if missing else []

    def fits_alone(part: Part) -> bool:
        return fit(form.lines([part]), form.text, budget, notices, remarks)[1] == 1

    parts = list(filter(fits_alone, whole(items)))
    text, count = fit(form.lines(parts), form.text, budget, notices, remarks)
    return Fitted(text, parts[:count])


class Paging(NamedTuple):
    budget: int
    offset: int = 0
    usual_budget: int = WAKING_BUDGET  # of a read that names none
    is_narrowed: bool = False
    can_go_on: bool = True  # only a reply has a call that can be repeated for the next page


class Pages:
    def __init__(
        self,
        knowledge: Knowledge,
        stores: Stores,
        form: Form[Any],
        paging: Paging,
        untold: Collection[Group] = (),
    ) -> None:
        """The form leaves out the `untold` groups altogether."""
        self._knowledge = knowledge
        self._stores = stores
        self._form = form
        self._paging = paging
        self._untold = untold
        self._order = Order(knowledge, stores)
        self._items = self._order.of(*(group for group in Group if group not in untold))
        self._as_json = compact(stores)
        # Days come near as time passes, so today's counts too.
        checksum = zlib.crc32(f"{knowledge.today}{self._as_json}".encode(errors="replace"))
        self._check = _OUR_CHECKS[checksum % len(_OUR_CHECKS)]

    def unshortened(self, notices: Sequence[Notice]) -> Fitted | None:
        """All of it as one page, if that fits."""
        budget = self._paging.budget
        parts, are_all = self._first_of(self._whole_parts())
        if self._paging.offset or not are_all:
            return None
        text = self._form.text(self._form.lines(parts), [joined(notices)] if notices else [])
        return Fitted(text, parts) if len(text) < budget else None

    def page(self, notices: Sequence[Notice]) -> Fitted:
        offset = self._paging.offset
        has_check = offset >= _CHECKS and offset % _CHECKS in _OUR_CHECKS
        start = offset // _CHECKS if has_check else offset
        has_changed = has_check and offset % _CHECKS != self._check
        parts, are_all = self._first_of(islice(self._parts(), start, None))
        advice = "" if offset else self._on_tidying()

        def remarks(count: int) -> list[str]:
            is_last = are_all and count == len(parts)
            onward = None if is_last else (start + count) * _CHECKS + self._check
            if offset:
                return [_HAS_CHANGED if has_changed else "", _on_later_page(count, onward)]
            return [self._on_cut(parts[:count], onward, advice)] if onward else []

        at_least = min(1, len(parts))  # or paging would never end
        form, budget = self._form, self._paging.budget
        text, count = fit(form.lines(parts), form.text, budget, notices, remarks, at_least)
        return Fitted(text, parts[:count])

    def _first_of(self, parts: Iterable[Part]) -> tuple[list[Part], bool]:
        """As many as could possibly share a page, and whether those are all."""
        first: list[Part] = []
        room = self._paging.budget
        for part in parts:
            room -= self._form.size(part.content) + 1
            if first and (room < 0 or part.is_a_page or first[0].is_a_page):
                return first, False
            first.append(part)
        return first, True

    def _whole_parts(self) -> Iterator[Part]:
        for item, group in self._order.ranked(self._paging.budget - _FRAME):
            if group not in self._untold:
                yield Part(item, group, item.value)

    def _parts(self) -> Iterator[Part]:
        budget = self._paging.budget
        people = len(self._stores.get(self._knowledge.character, {}))
        usual = budget // 8
        longest: dict[str | None, int] = {"pinned": budget // 3}
        longest |= dict.fromkeys(HEADLINE, max(40, min(usual, budget // (4 * people or 1))))
        long_parts = []
        for part in self._whole_parts():
            most = longest.get(part.item.field, usual)
            if self._form.size(part.content) <= most:
                yield part
            else:
                long_parts.append(part)
                yield part._replace(content=start_of(self._form, part.content, most) + "…")
        for part in long_parts:
            yield from self._in_pieces(part)

    def _in_pieces(self, part: Part) -> Iterator[Part]:
        """A value that no page can hold is continued from page to page."""
        form, budget = self._form, self._paging.budget
        around_it = len(form.text(form.lines([part._replace(content="")]), []))
        most = max(_LEAST_PIECE, budget - around_it - _FRAME - budget // 10)
        if form.size(part.content) <= most:
            yield part
            return
        rest = as_text(part.content)
        while rest:
            piece = start_of(form, rest, most)
            yield part._replace(content=piece, is_a_page=True)
            rest = rest[len(piece) :]

    def _on_cut(self, shown: Sequence[Part], offset: int, advice: str) -> str:
        missing = len(self._items) - len(shown)
        what = counted(missing, "value") if missing > 0 else "the rest of texts that end in …"
        ways = "Ask get_relations with a query"
        if self._paging.can_go_on:
            ways += f", or repeat the call with offset={offset}"
        whole_pins = sum(p.group is Group.PIN and p.content is p.item.value for p in shown)
        if (pins := len(self._order.of(Group.PIN)) - whole_pins) > 0:
            advice = f" Pinned facts outgrow this budget ({pins} cut): unpin or shorten some."
        return f"Left out: {what}. {ways}.{advice}"

    def _on_tidying(self) -> str:
        """Once no read holds the character's own memory, or a waking one under half of it."""
        me = self._knowledge.character
        sizes = {target: len(compact(entry)) for target, entry in self._stores.get(me, {}).items()}
        waking_room = min(self._paging.usual_budget, WAKING_BUDGET) - _FRAME
        room = max(waking_room, self._paging.budget - _FRAME)
        most = _LARGE_STORE if self._paging.is_narrowed else min(_LARGE_STORE, 2 * room)
        if sum(sizes.values()) < most:
            return ""
        largest = "".join(filter(str.isprintable, clip(max(sizes, key=sizes.__getitem__), 20)))
        return f" Your store is large: tidy {largest} when you have time."


def start_of(form: Form[Any], content: Any, size: int) -> str:
    """As much of it as takes that room."""
    start = as_text(content)[:size]
    while len(start) > 1 and (needed := form.size(start)) > size:
        start = start[: max(1, len(start) * size // needed)]
    return start


def _on_later_page(count: int, next_offset: int | None) -> str:
    if next_offset:
        return f"For more, repeat the call with offset={next_offset}."
    return "This is the last page." if count else "There is nothing past this offset."
