"""The display: its colours, the part of it that can be seen, and text.

Fonts differ between UIFlow2's releases, so every text is measured.
"""

from .text import Fonts, wrap

if False:  # for type checkers
    from typing import Any


class Canvas:
    ground = 0x14121F
    panel_colour = 0x252238
    track = 0x3D3958  # of a bar
    soft = 0xB4AECF
    ink = 0xFFF6EA
    gain = 0x86E3B8
    loss = 0xFF8FA8

    # The alignments, as halves of the room that a line leaves.
    CENTRE = 1
    RIGHT = 2

    # Each size of display has its own.
    margin: int
    body_font: str
    large_font: str

    def __init__(self, lcd: "Any") -> None:
        self.lcd = lcd
        self.body = getattr(lcd.FONTS, self.body_font)
        self.large = getattr(lcd.FONTS, self.large_font)
        self.fonts = Fonts(lcd)
        self.is_paper = hasattr(lcd, "isEPD") and lcd.isEPD()  # UIFlow2 has it from 2.2.7
        if self.is_paper:  # black on white
            self.ground = self.panel_colour = 0xFFFFFF
            self.track = 0xC0C0C0
            self.soft = self.ink = self.gain = self.loss = 0x000000
        # No call tells that a display is round, but of M5Stack's large square ones all are.
        # The pages then keep to the square inside the circle.
        self.top = 0
        if lcd.width() == lcd.height() >= 240:
            self.top = lcd.height() * 15 // 100  # (1 - 1 / sqrt(2)) / 2 of the diameter
        self.bottom: int = lcd.height() - self.top
        self.height = self.bottom - self.top
        self.left = self.top + self.margin
        self.right: int = lcd.width() - self.left

    def pitch(self) -> int:
        """From one line to the next, in the font that is set."""
        return int(self.lcd.fontHeight() + self.height // 100)

    def lines(self, text: str, font: "Any", width: int, most: int, y: int = 0) -> "list[str]":
        """No more than fit below `y`. It sets the font that they need."""
        text = self.fonts.drawable(text)
        self.fonts.select(text, font)
        most = min(most, (self.bottom - y) // self.pitch())
        return wrap(text, self.lcd.textWidth, width, most)

    def write(
        self,
        text: str,
        y: int,
        font: "Any",
        colour: int,
        *,
        most: int = 1,
        align: int = 0,
        left: int = 0,
        right: int = 0,
        band: int = 0,
    ) -> int:
        """Returns the y below the text.

        `left` and `right` widen the margins. A line stands in the middle of `band` pixels.
        """
        lcd = self.lcd
        x = self.left + left
        width = self.right - right - x
        lcd.setTextColor(colour, colour)  # equal colours leave the background as it is
        for line in self.lines(text, font, width, most, y):
            indent = (width - lcd.textWidth(line)) * align // 2
            drop = max(0, band - lcd.fontHeight()) // 2
            lcd.drawString(line, x + indent, y + drop)
            y += max(band, self.pitch())
        return y
