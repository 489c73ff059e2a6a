"""Draws the pages. Fonts differ between UIFlow2's releases, so every text is measured."""

from .text import drawable, wrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Seat = tuple[list[str], int]  # the household, and whose page this is

_NIGHT, _CARD, _TRACK, _SOFT, _INK = 0x14121F, 0x252238, 0x3D3958, 0xB4AECF, 0xFFF6EA
_ROSE, _GOLD, _MINT, _SKY, _LILAC = 0xFF8FA8, 0xFFD07A, 0x86E3B8, 0x8EC9FF, 0xC9B0FF
_CENTRE, _RIGHT = 1, 2


class Pages:
    def __init__(self, lcd: "Any") -> None:
        self._lcd, self._width, self._height = lcd, lcd.width(), lcd.height()
        self._is_roomy = self._width >= 320 and self._height >= 240
        self._margin, self._tint = 16 if self._is_roomy else 4, _GOLD
        self._japanese, self._small = getattr(lcd.FONTS, "EFontJA24", None), lcd.FONTS.DejaVu12
        self._body = lcd.FONTS.DejaVu18 if self._is_roomy else self._small
        self._large = lcd.FONTS.DejaVu24 if self._is_roomy else lcd.FONTS.DejaVu18

    def can_draw(self, text: str) -> bool:
        return bool(drawable(text, self._japanese))

    def waiting(self, seat: "Seat") -> None:
        self._clear(seat)
        radius, y = self._height // 6, self._height // 2 - 8
        self._face(self._width // 2, y - radius * 5 // 4, radius)
        y = self._text(self._name(seat[0][seat[1]]), y, self._large, _INK, align=_CENTRE)
        y = self._text("Memory store", y + radius // 8, self._body, self._tint, align=_CENTRE)
        self._text("Waiting for Claude", y + radius // 8, self._small, _SOFT, 2, _CENTRE)

    def overview(self, seat: "Seat", rows: "list[tuple[str, int | None, str]]") -> None:
        y, is_tall = self._header(seat, seat[0][seat[1]]), self._height >= 240
        for target, closeness, feeling in rows:
            if self._is_roomy and y + 60 <= self._height:
                self._lcd.fillRoundRect(6, y, self._width - 12, 60, 10, _CARD)
                top = y + (3 if self.can_draw(feeling) else 16)
                self._score(self._name(target), top, self._body, closeness, None, 84)
                self._text(feeling, y + 30, self._body, _SOFT, band=27)
                y += 65
            elif not self._is_roomy and y + 34 + 8 * is_tall <= self._height:
                y = self._score(self._name(target), y + 8 * is_tall, self._body, closeness, None)
                y = self._text(feeling, y + 2, self._body, _SOFT, 2 if is_tall else 1) + 4

    def target(self, seat: "Seat", name: str, now: "Any", was: "Any", notes: "list[Any]") -> int:
        """`notes` are fields and their texts. Returns how many are left for another page."""
        moved = "" if None in (now, was) or now == was else "-+"[now > was] + _number(now - was)
        y = self._header(seat, seat[0][seat[1]] if self._height >= 240 else name, moved[:1] == "-")
        if self._height >= 240 and not self._is_roomy:
            y = self._text(self._name(name), y + 10, self._large, _INK) + 4
        y = self._score(self._name(name) if self._is_roomy else moved, y, self._large, now, was)
        if moved and self._is_roomy:
            colour = _MINT if now > was else _ROSE
            y = self._text(moved + " from " + _number(was), y, self._body, colour, 1, _RIGHT) + 8
        if notes and self._is_roomy:
            self._lcd.fillRoundRect(6, y + 2, self._width - 12, self._height - y - 8, 10, _CARD)
        gap, y = self._height // 50, y + 6 * self._is_roomy
        for count, (field, text) in enumerate(notes):
            indent, y = 0 if field == "feeling" else self._margin + 8, y + gap
            most = 4 if indent or len(notes) == 1 or not self._is_roomy else 2
            lines = self._lines(text, 0, self._body, self._width - 2 * self._margin - indent, most)
            if count and y + self._pitch() * (len(lines) or 1) > self._height - 2 * gap:
                self._lcd.fillRect(self._width // 2 - 10, self._height - 3, 20, 2, self._tint)
                return len(notes) - count
            if indent:
                self._icon(field, self._margin + indent // 3, y + self._lcd.fontHeight() // 2)
            colour = _INK if indent or len(notes) == 1 else _SOFT
            y = self._text(text, y, self._body, colour, most, left=indent)
        return 0

    def _clear(self, seat: "Seat") -> None:
        self._tint = (_GOLD, _SKY, _LILAC)[seat[1] % 3]
        self._lcd.fillScreen(_NIGHT)

    def _header(self, seat: "Seat", title: str, is_sad: bool = False) -> int:
        self._clear(seat)
        radius, band = (15, 44) if self._is_roomy else (10, 28)
        self._face(self._margin + radius, band // 2, radius, is_sad)
        dots = min(len(seat[0]), 6) if len(seat[0]) > 1 and self._is_roomy else 0
        for dot in range(dots):
            colour = self._tint if dot == seat[1] else _TRACK
            self._lcd.fillCircle(self._width - 8 - 12 * (dots - dot), band // 2, 3, colour)
        left, right = radius * 8 // 3, 12 * dots
        self._text(self._name(title), 0, self._large, self._tint, left=left, right=right, band=band)
        return band

    def _score(self, label: str, y: int, font: "Any", now: "Any", was: "Any", bar: int = 0) -> int:
        """A label and a closeness. The bar goes between them if given a width, or else below."""
        self._lcd.setFont(font)
        right, thick = self._lcd.textWidth("0.00") + 6, 10 if self._is_roomy else 4
        band = 27 if bar else self._pitch()
        end = max(y + band, self._text(label, y, font, _INK, right=right + bar + 4, band=band))
        self._text(_number(now), y, font, self._tint, 1, _RIGHT, band=end - y)
        x, y = (self._width - self._margin - right - bar, y + 8) if bar else (self._margin, end + 1)
        now, was = now or 0, (now or 0) if None in (now, was) else was
        moved = _MINT if now > was else _ROSE
        for share, colour in ((100, _TRACK), (max(now, was), moved), (min(now, was), self._tint)):
            length = max(thick, (bar or self._width - 2 * x) * share // 100)
            if share:
                self._lcd.fillRoundRect(x, y, length, thick, thick // 2, colour)
        return y + thick * 3 // 2

    def _face(self, x: int, y: int, radius: int, is_sad: bool = False) -> None:
        circle, unit = self._lcd.fillCircle, radius // 5
        circle(x, y, radius, self._tint)
        circle(x, y + unit * (1 + is_sad), unit, _NIGHT)  # the mouth: one disc, less another
        circle(x, y + unit * (1 + 4 * is_sad) // 2, unit, self._tint)
        for side in (-1, 1):
            circle(x + side * 2 * unit, y - unit // 2, unit * 2 // 3, _NIGHT)
            circle(x + side * 3 * unit, y + unit * 3 // 2, unit * 3 // 4, _ROSE)

    def _icon(self, field: str, x: int, y: int) -> None:
        lcd, size = self._lcd, 4 if self._is_roomy else 2
        if field == "pinned":
            lcd.fillTriangle(x - size // 2, y, x + size // 2, y, x, y + 2 * size, _SOFT)
            lcd.fillCircle(x, y - size + 1, size + 1, _GOLD)
        else:
            lcd.fillCircle(x - size, y - size // 2, size, _ROSE)
            lcd.fillCircle(x + size, y - size // 2, size, _ROSE)
            lcd.fillTriangle(x - 2 * size + 1, y, x + 2 * size - 1, y, x, y + 2 * size, _ROSE)

    def _name(self, name: str) -> str:
        return name if self.can_draw(name) else "?" * len(name[:5]) or "M5 Petit"

    def _lines(self, text: str, y: int, font: "Any", width: int, most: int) -> "list[str]":
        text = drawable(text, self._japanese)
        self._lcd.setFont(self._japanese if len(text) < len(text.encode()) else font)
        most = min(most, (self._height - y) // self._pitch())
        return wrap(text, lambda line: self._lcd.textWidth(line) <= width, most)

    def _pitch(self) -> int:
        return int(self._lcd.fontHeight() + self._height // 100)

    def _text(
        self, text: str, y: int, font: "Any", colour: int, most: int = 1,
        align: int = 0, left: int = 0, right: int = 0, band: int = 0,
    ) -> int:  # fmt: skip
        """At most `most` lines, the first in the middle of a `band`. Returns the y below."""
        lcd, x = self._lcd, self._margin + left
        width = self._width - self._margin - right - x
        lcd.setTextColor(colour, colour)  # equal colours leave the background as it is
        for line in self._lines(text, y, font, width, most):
            top = y + max(0, band - lcd.fontHeight()) // 2
            lcd.drawString(line, x + (width - lcd.textWidth(line)) * align // 2, top)
            y += max(band, self._pitch())
        return y


def _number(hundredths: "int | None") -> str:
    return "" if hundredths is None else "%d.%02d" % divmod(abs(hundredths), 100)
