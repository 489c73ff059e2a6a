"""A stand-in for UIFlow2's `M5` module, which also runs on MicroPython.

Its camelCase names and their arguments are UIFlow2's. It keeps what is drawn as a list of shapes,
and raises where the real one would misdraw or crash without a word.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Width, height, the input that `press` uses, and whether the firmware has the Japanese font.
MODELS = {
    "cores3": (320, 240, "Touch", True),
    "core2": (320, 240, "Touch", True),
    "basic": (320, 240, "BtnA", True),
    "basic-4mb": (320, 240, "BtnA", False),
    "stickc-plus": (135, 240, "BtnA", False),
    "atoms3": (128, 128, "BtnA", True),
}

# How far each ASCII character moves the pen in DejaVu 12, 18 and 24, as a digit in base 36.
_ADVANCES = (
    "566b9cb4667b5555999999999955bbb7e999a98aa4487baa9a998a9c88a656b77998995994484c999968697a776959b",
    "789gcie588ag7877cccccccccc77gggbjddefcbff77dbhffcfecdfdkede878gaabcacc7cc66b6icccc998cchccac7cg",
    "9bclgok8aadl9a99gggggggggg99lllephhijgfkj88hemjkfkiggjhpigha9alddfgegf9gg88f7pgfggbdagglggeg9gl",
)
# The first and last of each range in the Japanese font. It has only about 3,400 of those kanji.
_JAPANESE = "\u3000〃 々〕 ぁゔ ゛ゞ ァヾ 一鿿 ！～ ｡ﾟ"


class MisdrawError(Exception):
    pass


def _require(holds: object, problem: str, *details: object) -> None:
    if not holds:
        raise MisdrawError(problem + ": " + repr(details))


class Font:
    def __init__(self, size: int, height: int, advances: str, wide: int = 0) -> None:
        """`wide` is the advance of a Japanese character, if it has those."""
        self.size, self.height, self.wide, self._advances = size, height, wide, advances
        self.stretch = 100  # in per cent

    def advance(self, letter: str) -> int:
        if " " <= letter <= "~":
            return int(self._advances[ord(letter) - 32], 36) * self.stretch // 100
        is_known = self.wide and any(r[0] <= letter <= r[1] for r in _JAPANESE.split(" "))
        _require(is_known, "the font has no such glyph", letter)
        return self.wide // 2 if letter >= "｡" else self.wide


class _Fonts:
    def __init__(self, has_japanese: bool, are_new: bool) -> None:
        """From 2.4.3 the names stand for other, larger fonts. Their widths are estimates."""
        self.DejaVu12 = Font(12, 16 if are_new else 13, _ADVANCES[0])
        self.DejaVu18 = Font(18, 21 if are_new else 18, _ADVANCES[1])
        self.DejaVu24 = Font(24, 27 if are_new else 25, _ADVANCES[2])
        if are_new:
            self.DejaVu12.stretch = 125
        if has_japanese:
            self.EFontJA24 = (
                Font(24, 27, _ADVANCES[2], 23) if are_new else Font(24, 24, "c" * 95, 24)
            )


class _Lcd:
    def __init__(self, width: int, height: int, fonts: _Fonts) -> None:
        self.FONTS = fonts
        self._width, self._height, self._font = width, height, fonts.DejaVu12
        self._colours, self._brightness = (0xFFFFFF, 0), 127
        self._shapes: list[tuple[Any, ...]] = []

    def width(self) -> int:
        return self._width

    def height(self) -> int:
        return self._height

    def getBrightness(self) -> int:
        return self._brightness

    def setBrightness(self, brightness: int) -> None:
        _require(type(brightness) is int and 0 <= brightness < 256, "not a byte", brightness)
        self._brightness = brightness

    def setFont(self, font: Font) -> None:
        _require(isinstance(font, Font), "not a font", font)
        self._font = font

    def setTextColor(self, fgcolor: int, bgcolor: int = 0) -> None:
        self._colours = (fgcolor, bgcolor)

    def fontHeight(self) -> int:
        return self._font.height

    def textWidth(self, text: str) -> int:
        return sum(map(self._font.advance, text))

    def drawString(self, text: str, x: int, y: int) -> None:
        (colour, background), width, height = self._colours, self.textWidth(text), self.fontHeight()
        for shape in self._shapes:
            if shape[0] == "text":
                left, top, across, down = shape[2:6]
                is_apart = not (left - width < x < left + across and top - height < y < top + down)
                _require(is_apart, "texts overlap", text, shape[6])
        if background != colour:
            self.fillRect(x, y, width, height, background)
        self._add("text", colour, x, y, width, height, text, self._font)

    def fillScreen(self, color: int) -> None:
        self._shapes = []
        self.fillRect(0, 0, self._width, self._height, color)

    def fillRect(self, x: int, y: int, w: int, h: int, color: int) -> None:
        self.fillRoundRect(x, y, w, h, 0, color)

    def fillRoundRect(self, x: int, y: int, w: int, h: int, r: int, color: int) -> None:
        _require(type(r) is int and 0 <= 2 * r <= min(w, h), "the corners don't fit", w, h, r)
        self._add("rect", color, x, y, w, h, r)

    def fillCircle(self, x: int, y: int, r: int, color: int) -> None:
        self._add("circle", color, x - r, y - r, 2 * r + 1, 2 * r + 1)

    def fillTriangle(
        self, x0: int, y0: int, x1: int, y1: int, x2: int, y2: int, color: int
    ) -> None:
        x, y = min(x0, x1, x2), min(y0, y1, y2)
        width, height = max(x0, x1, x2) + 1 - x, max(y0, y1, y2) + 1 - y
        self._add("triangle", color, x, y, width, height, (x0, y0), (x1, y1), (x2, y2))

    def _add(self, *shape: "Any") -> None:
        colour, x, y, width, height = shape[1:6]
        _require(all(type(number) is int for number in shape[1:6]), "not whole numbers", shape)
        _require(0 <= colour <= 0xFFFFFF, "not a colour", colour)
        is_inside = 0 <= x <= x + width <= self._width and 0 <= y <= y + height <= self._height
        _require(is_inside, "off the screen", shape)
        self._shapes.append(shape)


class _Button:
    def __init__(self, m5: "M5", name: str) -> None:
        self._m5, self._name = m5, name

    def isPressed(self) -> bool:
        return self._m5._sensed == self._name


class _Touch:
    def __init__(self, m5: "M5") -> None:
        self._m5 = m5

    def getCount(self) -> int:
        return int(self._m5._sensed == "Touch")


class M5:
    def __init__(self, model: str, has_new_fonts: bool = False) -> None:
        width, height, _, has_japanese = MODELS[model]
        self.Lcd = _Lcd(width, height, _Fonts(has_japanese, has_new_fonts))
        self.BtnA, self.BtnB, self.BtnC = (_Button(self, "Btn" + name) for name in "ABC")
        self.Touch = _Touch(self)
        self._down = self._sensed = ""

    def getDisplayCount(self) -> int:
        return 1

    def update(self) -> None:
        self._sensed = self._down


def hold_down(m5: M5, name: str) -> None:
    """Put a finger on `Touch` or on a button. An empty name lifts it."""
    m5._down = name


def shapes_on(m5: M5) -> "list[tuple[Any, ...]]":
    """In the order drawn: kind, colour, x, y, width, height, and what else that kind has."""
    return m5.Lcd._shapes


def text_on(m5: M5) -> str:
    return "\n".join(shape[6] for shape in shapes_on(m5) if shape[0] == "text")
