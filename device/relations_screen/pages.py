"""What pages have in common on every display. Each takes a list of cards."""

import json
from binascii import crc32

from . import const
from .canvas import Canvas
from .parts import face

if False:  # for type checkers
    from typing import Any

    from .cards import Card

_TINTS = const((0xFFD07A, 0x8EC9FF, 0xC9B0FF))  # for characters without a colour of their own
_BRIGHT = const(160)  # of 255
_GREETING_HEIGHT = const(84)  # four lines, on the smallest display


class Pages(Canvas):
    # Each size of display has its own.
    band: int  # the header's height
    thickness: int  # of a bar
    aside_lines: int  # for a feeling that other notes follow

    def __init__(self, lcd: "Any", path: str) -> None:
        """`relations install` leaves the names and colours at `path`, each as a dict by id."""
        super().__init__(lcd)
        self.path = path
        self.looks: Any = None  # what that file says, while a page is being drawn
        self.household = [""]
        self.character = ""  # whose page it is
        self.shown = (0, 0)  # the checksum of the page that is up, and how many notes it holds

    def show(self, page: "Any", cards: "list[Card]") -> int:
        """Draw a page, unless it is up already. Returns how many notes it has room for."""
        self.lcd.setBrightness(_BRIGHT)
        # A note at a time: all of a page's text may not fit the heap in one piece.
        checksum = crc32(repr((page.__name__, self.household, self.character)).encode())
        for card in cards:
            checksum = crc32(repr((card.target, card.closeness, card.move)).encode(), checksum)
            for note in card.notes:
                checksum = crc32(repr(note).encode(), checksum)
        checksum_up, count = self.shown
        if checksum != checksum_up:
            count = self.draw(page, cards)
            self.shown = (checksum, count)
        return count

    def draw(self, page: "Any", cards: "list[Card]") -> "Any":
        try:
            with open(self.path, "rb") as file:
                self.looks = json.load(file)
        except (OSError, ValueError, MemoryError):  # then the ids serve
            pass
        place = self.household.index(self.character)
        self.tint = self.colour(self.character, _TINTS[place % len(_TINTS)])
        self.lcd.startWrite()  # or else e-paper would refresh after every stroke
        try:
            self.lcd.fillScreen(self.ground)
            return page(cards)
        finally:
            self.lcd.endWrite()
            self.looks = None

    def name(self, key: str) -> str:
        """What to call a character or a target: its name, or its id, whichever can be drawn."""
        for name in (self.look_up("names", key), key):
            if isinstance(name, str) and self.fonts.drawable(name).strip("* "):
                return name
        if not key:  # nobody has claimed the board yet
            return "M5 Petit"
        return "?" * len(key[:5])

    def colour(self, key: str, default: int) -> "Any":
        if self.is_paper:
            return self.ink
        colour = self.look_up("colours", key)
        return colour & 0xFFFFFF if isinstance(colour, int) else default

    def look_up(self, section: str, key: str) -> "Any":
        """None if the file doesn't say. A hand may have given it any shape."""
        try:
            return self.looks[section][key]
        except (KeyError, TypeError):
            return None

    def waiting(self, cards: "list[Card]") -> None:
        """A large face, and what the board is."""
        above = min(self.height // 2 - 8, self.height - _GREETING_HEIGHT)
        radius = min(above * 2 // 5, (self.right - self.left) // 3)
        gap = radius // 8
        y = self.top + above
        face(self, (self.left + self.right) // 2, y - radius * 5 // 4, radius)
        y = self.write(self.name(self.character), y, self.large, self.ink, align=self.CENTRE)
        y = self.write("Memory store", y + gap, self.body, self.tint, most=2, align=self.CENTRE)
        small = self.lcd.FONTS.DejaVu12
        self.write("Waiting for Claude", y + gap, small, self.soft, most=3, align=self.CENTRE)
