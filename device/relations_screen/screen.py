"""Takes the screen's work one step at a time, and listens to the buttons."""

from . import DRAWING_CODE, const, unload
from .tasks import Tasks

if False:  # for type checkers
    from typing import Any, Iterator

_HOLD_MS = const(600)
_TURN_MS = const(100)


def pages_for(lcd: "Any", path: str) -> "Any":
    """Only the pages that suit the display are loaded, which spares the heap the others."""
    if lcd.width() >= 320 and lcd.height() >= 240:
        from .wide import WidePages

        return WidePages(lcd, path)
    from .narrow import NarrowPages

    return NarrowPages(lcd, path)


class Screen:
    def __init__(self, m5: "Any", folder: str) -> None:
        self.m5 = m5
        self.path = folder + "/relations.screen"
        self.tasks = Tasks(pages_for(m5.Lcd, self.path), folder)
        self.shown = (0, 0)  # the page that is up, while the code that drew it is unloaded
        self.held_ms: "int | None" = None  # for how long a finger has been down
        self.steps: "Iterator[None] | None" = None  # of the task that is under way
        self.error: "Exception | None" = None

    def hear(self, changed: "tuple[str, list[str]] | None") -> None:
        """Call it after each poll that had a frame, with `console.changed`."""
        self.steps = None  # the task starts over, and so holds no heap while the store works
        if changed:
            self.error = None
            self.tasks.hear(*changed)

    def unload_pages(self) -> None:
        """Give the heap of the drawing code to the store. The next step loads it again."""
        self.steps = None
        if self.tasks.pages:
            self.shown = self.tasks.pages.shown
            self.tasks.pages = None
            unload(*DRAWING_CODE)

    def turn(self, elapsed_ms: int) -> bool:
        """Take one step. True if the next is due at once. After an error, wait for a change."""
        if self.error:
            return False
        try:
            self.tasks.wait_ms -= elapsed_ms
            self.sense(elapsed_ms)
            if self.tasks.wait_ms <= 0:
                self.step()
        except Exception as error:
            print("relations_screen:", type(error), error)
            self.error = error
            self.steps = None
            self.clear()
            return False
        return self.tasks.wait_ms <= 0

    def clear(self) -> None:
        """The page that is up may show what has been forgotten since."""
        if self.tasks.pages:
            self.tasks.pages.shown = (0, 0)
        else:  # a part of the drawing code may have been loaded
            self.shown = (0, 0)
            unload(*DRAWING_CODE)
        self.m5.Lcd.fillScreen(0)

    def sense(self, elapsed_ms: int) -> None:
        """The touch screen and all buttons do the same, when they are let go."""
        m5 = self.m5
        m5.update()
        if m5.Touch.getCount() or m5.BtnA.isPressed() or m5.BtnB.isPressed() or m5.BtnC.isPressed():
            if self.held_ms is None:
                self.held_ms = 0
            else:  # a long turn, as when the store has written, mustn't make a tap a hold
                self.held_ms += min(elapsed_ms, _TURN_MS)
        elif self.held_ms is not None:
            tasks = self.tasks
            tasks.schedule(tasks.next_character if self.held_ms >= _HOLD_MS else tasks.browse)
            self.held_ms = None
            self.steps = None

    def step(self) -> None:
        if not self.tasks.pages:
            self.tasks.pages = pages_for(self.m5.Lcd, self.path)
            self.tasks.pages.shown = self.shown
        if not self.steps:
            self.steps = self.tasks.due()
        try:
            next(self.steps)
        except StopIteration:
            self.steps = None
