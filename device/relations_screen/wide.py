"""The pages for a display of 320 by 240 pixels or more."""

from . import const
from .pages import Pages
from .parts import bar, header, notes, number, score, signed

if False:  # for type checkers
    from .cards import Card

_ROW_HEIGHT = const(60)
_LINE = const(27)  # the Japanese font's height
_BAR_WIDTH = const(84)
_PADDING = const(10)  # around what stands on a panel, and the radius of its corners
_DOT_PITCH = const(12)
_MAX_DOTS = const(6)


class WidePages(Pages):
    margin = 16
    band = 44
    thickness = 10
    aside_lines = 2
    body_font = "DejaVu18"
    large_font = "DejaVu24"

    def overview(self, cards: "list[Card]") -> None:
        y = self.header(move=0)
        for card in cards:
            if y + _ROW_HEIGHT <= self.bottom:
                self.row(card, y)
            y += _ROW_HEIGHT + 5

    def target(self, cards: "list[Card]") -> int:
        card = cards[0]
        y = self.header(card.move)
        y = score(self, card, self.name(card.target), y, self.large)
        if card.move:
            text = signed(card.move) + " from " + number(card.closeness - card.move)
            colour = self.gain if card.move > 0 else self.loss
            y = self.write(text, y, self.body, colour, align=self.RIGHT) + 8
        if card.notes:
            self.panel(y + 2, self.bottom - y - 8)
        return notes(self, card, y + 6)

    def header(self, move: int) -> int:
        """On a shared board it ends in a dot for each character."""
        dots = self.household[:_MAX_DOTS] if len(self.household) > 1 else []
        y = header(self, self.character, move, right=_DOT_PITCH * len(dots))
        x = self.right - _DOT_PITCH * len(dots) + 8
        for character in dots:
            colour = self.tint if character == self.character else self.track
            self.lcd.fillCircle(x, y - self.band // 2, 3, colour)
            x += _DOT_PITCH
        return y

    def row(self, card: "Card", y: int) -> None:
        self.panel(y, _ROW_HEIGHT)
        height = 2 * _LINE if card.notes else _LINE
        y += (_ROW_HEIGHT - height) // 2
        self.lcd.setFont(self.body)
        right = _BAR_WIDTH + self.lcd.textWidth("0.00") + 6
        colour = self.colour(card.target, self.ink)
        self.write(self.name(card.target), y, self.body, colour, right=right + 4, band=_LINE)
        self.write(number(card.closeness), y, self.body, self.tint, align=self.RIGHT, band=_LINE)
        bar(self, self.right - right, y + (_LINE - self.thickness) // 2, _BAR_WIDTH, card)
        for _, feeling in card.notes:
            self.write(feeling, y + _LINE, self.body, self.soft, band=_LINE)

    def panel(self, y: int, height: int) -> None:
        width = self.right - self.left + 2 * _PADDING
        self.lcd.fillRoundRect(self.left - _PADDING, y, width, height, _PADDING, self.panel_colour)
