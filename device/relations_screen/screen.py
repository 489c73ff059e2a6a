"""What to show, and when. A job is a generator that yields 0 after every look at the store, so
that the host never waits for more than one. It ends by yielding how many ms its page stays."""

from binascii import crc32

from relations_store import Store, StoreError, characters

from .pages import Pages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

_NEWS_MS, _BROWSE_MS, _DIM_MS, _HOLD_MS = 6000, 20000, 60000, 600
_KNOWN_BYTES = 5 * 128  # to tell how closeness moved: a checksum and a byte for 128 targets


class Screen:
    def __init__(self, m5: "Any", folder: "str | None" = None) -> None:
        self._m5, self._folder, self._pages = m5, folder, Pages(m5.Lcd)
        self._known, self._shown, self._held_ms = b"", 0, 0
        self.hear(("", []))

    def hear(self, changed: "tuple[str, list[str]] | None") -> None:
        """Call it after each poll that had a frame. The job starts over, and so holds no heap."""
        self._job: "Iterator[int] | None" = None
        if changed:
            self.error: "Exception | None" = None
            self._wanted: "Any" = changed[1][:3]  # ids to announce, or a place; None at rest
            self._character, self._place, self._left, self._pause = changed[0], -1, 0, 0

    def turn(self, elapsed_ms: int) -> bool:
        """Take one step. True if the next is due at once. After an error, wait for a change."""
        try:
            if not self.error:
                self._step(self._m5, elapsed_ms)
        except Exception as error:
            self.error, self._job, self._shown = error, None, 0
            print("relations_screen:", type(error), error)
            self._m5.Lcd.fillScreen(0)
        return not self.error and self._pause <= 0

    def _step(self, m5: "Any", elapsed_ms: int) -> None:
        m5.update()
        self._pause -= elapsed_ms
        if m5.Touch.getCount() or m5.BtnA.isPressed() or m5.BtnB.isPressed() or m5.BtnC.isPressed():
            self._held_ms += min(elapsed_ms, 100) if self._held_ms else 1
        elif self._held_ms:  # no target has place -1, so a hold leads on to the next character
            self._place = -1 if self._held_ms > _HOLD_MS else self._place + (not self._left)
            self._wanted, self._job, self._pause, self._held_ms = [self._place], None, 0, 0
        if self._pause <= 0:
            self._job = self._job or self._run()
            self._pause = next(self._job)
            self._job = None if self._pause else self._job

    def _run(self) -> "Iterator[int]":
        self._m5.Lcd.setBrightness(24 if self._wanted is None else 160)
        if self._wanted is None:
            yield _DIM_MS
        names = characters(self._folder) or [""]
        seat = names.index(self._character) if self._character in names else 0
        while self._wanted:
            store, wanted = Store(self._folder, names[seat]), self._wanted[0]
            for place, target in enumerate(() if wanted == -1 else _targets(store)):
                yield 0
                if wanted in (place, target):
                    yield from self._target(store, (names, seat), target, place)
            seat = (seat + isinstance(self._wanted.pop(0), int)) % len(names)  # past the last
        self._character, self._place, self._left = names[seat], -1, 0
        for other in range(len(names)):
            yield from self._survey((names, (seat + other) % len(names)), not other)
        self._wanted = None
        yield _DIM_MS

    def _target(self, store: Store, seat: "Any", target: str, place: int) -> "Iterator[int]":
        is_news, now, notes = self._wanted[0] == target, _closeness(store, target), []
        for field, count in (("feeling", 1), ("pinned", 8), ("likes", 3))[: 1 if is_news else 3]:
            yield 0
            texts = _texts(store, target, field, count)
            notes += [(field, text) for text in texts if self._pages.can_draw(text)]
        yield 0
        was = self._remember(seat, target, now, True)
        left = self._pages.target(seat, target, now, was if is_news else now, notes[-self._left :])
        # After news all notes are left, so that a tap opens the same target.
        self._place, self._left, self._shown = place, 99 if is_news else left, 0
        self._wanted.pop(0)
        yield _NEWS_MS if is_news else _BROWSE_MS

    def _survey(self, seat: "Any", is_shown: bool) -> "Iterator[int]":
        store = Store(self._folder, seat[0][seat[1]])
        closest: "list[Any]" = []
        for place, target in enumerate(_targets(store)):
            yield 0
            closeness = _closeness(store, target)
            self._remember(seat, target, closeness, False)
            rank = 1 if closeness is None else -closeness
            closest = sorted(closest + [(rank, place, target, closeness)])[:4]
            if place % 32 == 31 and is_shown:  # a large store mustn't keep the last page up
                yield from self._overview(store, seat, closest)
        if is_shown:
            yield from self._overview(store, seat, closest)

    def _overview(self, store: Store, seat: "Any", closest: "list[Any]") -> "Iterator[int]":
        rows, shown = [], crc32(repr(seat).encode())
        for _, _, target, closeness in closest:
            yield 0
            self._remember(seat, target, closeness, True)
            rows.append((target, closeness, "".join(_texts(store, target, "feeling", 1))))
            shown = crc32(repr(rows[-1]).encode(), shown)
        yield 0
        if shown != self._shown:
            self._shown = shown
            self._pages.overview(seat, rows) if rows else self._pages.waiting(seat)

    def _remember(self, seat: "Any", target: str, now: "Any", is_seen: bool) -> "int | None":
        """Note a closeness, and return the one before. Those long unseen fall off the end."""
        key = crc32((seat[0][seat[1]] + "/" + target).encode()).to_bytes(4, "big")
        before, _, after = self._known.partition(key)
        record, known = key + bytes((255 if now is None else now,)), before + after[1:]
        self._known = (record + known if is_seen or after else known + record)[:_KNOWN_BYTES]
        return after[0] if after and after[0] != 255 else None


def _targets(store: Store) -> "Iterator[str]":
    try:
        yield from store.targets()
    except StoreError:
        pass  # a file copied there by hand, until the next sync


def _closeness(store: Store, target: str) -> "int | None":
    try:
        value = store.get(target, "closeness")
        return None if isinstance(value, bool) else min(100, max(0, round(float(value) * 100)))
    except (StoreError, MemoryError, TypeError, ValueError, OverflowError):
        return None


def _texts(store: Store, target: str, field: str, count: int) -> "list[str]":
    try:
        texts = [text for text in store.newest(target, field, count) if isinstance(text, str)]
        return [text[:110] + ("..." if text[110:111] else "") for text in texts[::-1]]
    except MemoryError:
        return _texts(store, target, field, count // 2) if count > 1 else ["(too long to show)"]
    except (StoreError, ValueError):
        return []
