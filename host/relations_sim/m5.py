"""A stand-in for UIFlow2's `M5` module, which also runs on MicroPython.

Its camelCase names and their arguments are UIFlow2's. It keeps what is drawn as a list of shapes,
and raises where the real one would misdraw or crash without a word.
"""

from collections import namedtuple

from .fonts import Font, Fonts

# `details` is a rectangle's corner radius, a triangle's three points, or a text and its font.
Shape = namedtuple("Shape", ("kind", "colour", "x", "y", "width", "height", "details"))


class Model:
    def __init__(
        self,
        width: int,
        height: int,
        button: str,  # what `press` uses
        has_japanese: bool = True,
        is_paper: bool = False,
        is_round: bool = False,
    ) -> None:
        self.width = width
        self.height = height
        self.button = button
        self.has_japanese = has_japanese
        self.is_paper = is_paper
        self.is_round = is_round


MODELS = {
    "cores3": Model(320, 240, "Touch"),
    "core2": Model(320, 240, "Touch"),
    "basic": Model(320, 240, "BtnA"),
    "basic-4mb": Model(320, 240, "BtnA", has_japanese=False),
    "stickc-plus": Model(135, 240, "BtnA", has_japanese=False),
    "atoms3": Model(128, 128, "BtnA"),
    "coreink": Model(200, 200, "BtnA", has_japanese=False, is_paper=True),
    "dial": Model(240, 240, "Touch", is_round=True),
}

_BLACK = 0x000000
_WHITE = 0xFFFFFF


class MisdrawError(Exception):
    pass


def _require(holds: object, problem: str, *details: object) -> None:
    if not holds:
        raise MisdrawError(problem + ": " + repr(details))


def _overlap(one: Shape, other: Shape) -> bool:
    across = one.x < other.x + other.width and other.x < one.x + one.width
    down = one.y < other.y + other.height and other.y < one.y + one.height
    return bool(across and down)


class _Lcd:
    def __init__(self, model: Model, fonts: Fonts) -> None:
        self.FONTS = fonts
        self.model = model
        self.shapes: list[Shape] = []  # as the eye sees them, in the order drawn
        self.refreshes = 0  # of e-paper, each of which the board would wait for
        self._drawn: list[Shape] = []
        self._open_writes = 0
        self._font = fonts.DejaVu12
        self._text_colour = _WHITE
        self._text_background = _BLACK
        self._brightness = 127

    def width(self) -> int:
        return self.model.width

    def height(self) -> int:
        return self.model.height

    def isEPD(self) -> bool:
        return self.model.is_paper

    def startWrite(self) -> None:
        self._open_writes += 1

    def endWrite(self) -> None:
        _require(self._open_writes, "no write was started")
        self._open_writes -= 1
        self._show()

    def getBrightness(self) -> int:
        return self._brightness

    def setBrightness(self, brightness: int) -> None:
        _require(type(brightness) is int and 0 <= brightness < 256, "not a byte", brightness)
        self._brightness = brightness

    def setFont(self, font: Font) -> None:
        _require(isinstance(font, Font), "not a font", font)
        self._font = font

    def setTextColor(self, fgcolor: int, bgcolor: int = _BLACK) -> None:
        self._text_colour = fgcolor
        self._text_background = bgcolor

    def fontHeight(self) -> int:
        return self._font.height

    def textWidth(self, text: str) -> int:
        _require(all(letter <= "\uffff" for letter in text), "it would be four wrong glyphs", text)
        return self._font.width(text)

    def drawString(self, text: str, x: int, y: int) -> None:
        for letter in text:
            _require(self._font.has(letter), "the font has no such glyph", letter)
        width = self.textWidth(text)
        height = self.fontHeight()
        shape = Shape("text", self._text_colour, x, y, width, height, (text, self._font))
        for other in self._drawn:
            if other.kind == "text":
                _require(not _overlap(shape, other), "texts overlap", text, other.details[0])
        if self.model.is_paper:
            _require(shape.colour in (_BLACK, _WHITE), "it would be dithered", text)
        if self._text_background != self._text_colour:
            self.fillRect(x, y, width, height, self._text_background)
        self._add(shape)

    def fillScreen(self, color: int) -> None:
        _require(0 <= color <= _WHITE, "not a colour", color)
        self._drawn = [Shape("rect", color, 0, 0, self.width(), self.height(), 0)]
        self._show()

    def fillRect(self, x: int, y: int, w: int, h: int, color: int) -> None:
        self.fillRoundRect(x, y, w, h, 0, color)

    def fillRoundRect(self, x: int, y: int, w: int, h: int, r: int, color: int) -> None:
        _require(type(r) is int and 0 <= 2 * r <= min(w, h), "the corners don't fit", w, h, r)
        self._add(Shape("rect", color, x, y, w, h, r))

    def fillCircle(self, x: int, y: int, r: int, color: int) -> None:
        self._add(Shape("circle", color, x - r, y - r, 2 * r + 1, 2 * r + 1, None))

    def fillTriangle(
        self, x0: int, y0: int, x1: int, y1: int, x2: int, y2: int, color: int
    ) -> None:
        x = min(x0, x1, x2)
        y = min(y0, y1, y2)
        width = max(x0, x1, x2) + 1 - x
        height = max(y0, y1, y2) + 1 - y
        self._add(Shape("triangle", color, x, y, width, height, ((x0, y0), (x1, y1), (x2, y2))))

    def _add(self, shape: Shape) -> None:
        for number in (shape.colour, shape.x, shape.y, shape.width, shape.height):
            _require(type(number) is int, "not a whole number", shape)
        _require(0 <= shape.colour <= _WHITE, "not a colour", shape)
        for x in (shape.x, shape.x + shape.width):
            for y in (shape.y, shape.y + shape.height):
                _require(self._is_visible(x, y), "off the screen", shape)
        self._drawn.append(shape)
        self._show()

    def _is_visible(self, x: int, y: int) -> bool:
        if self.model.is_round:
            radius = self.width() // 2
            return (x - radius) ** 2 + (y - radius) ** 2 <= radius**2
        return 0 <= x <= self.width() and 0 <= y <= self.height()

    def _show(self) -> None:
        """E-paper shows nothing until the last write has ended, and then it refreshes."""
        if not self.model.is_paper:
            self.shapes = self._drawn
        elif not self._open_writes:
            self.shapes = list(self._drawn)
            self.refreshes += 1


class _Button:
    def __init__(self, m5: "M5", name: str) -> None:
        self._m5 = m5
        self._name = name

    def isPressed(self) -> bool:
        return self._m5._sensed == self._name


class _Touch:
    def __init__(self, m5: "M5") -> None:
        self._m5 = m5

    def getCount(self) -> int:
        return int(self._m5._sensed == "Touch")


class M5:
    def __init__(self, model: str, has_new_fonts: bool = True) -> None:
        """The new fonts are those of UIFlow2 2.4.3 and later."""
        self.Lcd = _Lcd(MODELS[model], Fonts(MODELS[model].has_japanese, has_new_fonts))
        self.BtnA = _Button(self, "BtnA")
        self.BtnB = _Button(self, "BtnB")
        self.BtnC = _Button(self, "BtnC")
        self.Touch = _Touch(self)
        self._down = ""  # where the finger is
        self._sensed = ""  # and where it was at the last `update`

    def getDisplayCount(self) -> int:
        return 1

    def update(self) -> None:
        self._sensed = self._down


def hold_down(m5: M5, name: str) -> None:
    """Put a finger on `Touch` or on a button. An empty name lifts it."""
    m5._down = name


def shapes_on(m5: M5) -> list[Shape]:
    return m5.Lcd.shapes


def text_on(m5: M5) -> str:
    return "\n".join(shape.details[0] for shape in shapes_on(m5) if shape.kind == "text")
