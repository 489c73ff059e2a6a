"""Makes any text one that this firmware's fonts can draw, and breaks it into lines.

Letters are always taken as slices: MicroPython keeps for ever each one that it gives by an index or
in a loop.
"""

from . import const

if False:  # for type checkers
    from typing import Any, Callable

# Ranges of letters are flat tuples, of the first and the last code point of each. Pairs would take
# twice the heap.

# What the Japanese font has, beside its kanji.
_SIGNS = const("¥§°±×÷Ёё※←↑→↓⇒∞≠■□▲△▼▽◆◇○◎●￥")
_JAPANESE = const((
    0x3041, 0x3094, 0x309B, 0x309E,  # hiragana
    0x30A1, 0x30FE, 0xFF61, 0xFF9F,  # katakana, and its half-width forms
    0x3001, 0x3003, 0x3005, 0x3015,  # punctuation
    0xFF01, 0xFF5E,  # full-width ASCII
    0x2160, 0x2169, 0x2460, 0x2473,  # Roman and circled numbers
    0x0391, 0x03A1, 0x03A3, 0x03A9, 0x03B1, 0x03C1, 0x03C3, 0x03C9,  # Greek
    0x0410, 0x044F,  # Russian
))  # fmt: skip
_MISSING_KANJI = const("〓")  # as printers mark one
_BOX_WIDTH = const(20)  # from UIFlow2 2.4.3, a missing glyph's box is narrower, and a kanji wider

_STARTS_NO_LINE = const("、。ー」）！？ゃゅょっ")

# A line holds some letters, a space, and what stands in for them. In one string they take a
# fraction of the heap that a dict would.
_STAND_INS = """
♥♡❤💕💖💗🥰😍 <3
☺😀😃😄😁😊🙂😌 :)
😢😭😞😔🙁 :(
‘’′´ '
“”″„«» "
‐‑–—―−•· -
〜 ~
… ...
° deg
ß ss
Æ AE
æ ae
Œ OE
œ oe
Ơ O
ơ o
Ư U
ư u
Ș S
ș s
Ț T
ț t
"""

# The plain letters of Latin-1 and Latin Extended-A, and of Vietnamese, in Unicode's order.
_LATIN_START = const(0xC0)
_LATIN = (
    "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo/ouuuuypy"
    "AaAaAaCcCcCcCcDdDdEeEeEeEeEeGgGgGgGgHhHhIiIiIiIiIiJjJjKkkLlLlLlL"
    "lLlNnNnNnnNnOoOoOoOoRrRrRrSsSsSsSsTtTtTtUuUuUuUuUuUuWwYyYZzZzZzs"
)
_VIETNAMESE_START = const(0x1EA0)
_VIETNAMESE = (
    "AaAaAaAaAaAaAaAaAaAaAaAaEeEeEeEeEeEeEeEeIiIiOoOoOoOoOoOoOoOoOoOoOoOoUuUuUuUuUuUuUuYyYyYyYy"
)

_UNSEEN = const((
    0x0300, 0x036F, 0x3099, 0x309A,  # combining marks
    0x200B, 0x200F, 0xFE00, 0xFE0F, 0x1F3FB, 0x1F3FF,  # joiners, variants and skin tones
))  # fmt: skip
_SCRIPTS = const(
    (0x0180, 0x1FFF, 0x3001, 0xD7FF, 0xF900, 0xFFFF)
)  # roughly, letters but no symbols


class Fonts:
    def __init__(self, lcd: "Any") -> None:
        self.lcd = lcd
        self.japanese = getattr(lcd.FONTS, "EFontJA24", None)
        # From 2.4.3 the Latin fonts have one sign beyond ASCII. None has `¤`.
        lcd.setFont(lcd.FONTS.DejaVu12)
        self.has_degree = lcd.textWidth("°") != lcd.textWidth("¤")

    def select(self, text: str, font: "Any") -> None:
        """Set that Latin font, or the Japanese one if this drawable text needs it."""
        if self.has_degree:
            text = text.replace("°", "")
        is_ascii = len(text) == len(text.encode())
        self.lcd.setFont(font if is_ascii else self.japanese)

    def drawable(self, text: str) -> str:
        """Empty if nothing but gaps would be left."""
        text = text.replace("℃", "°C")
        result = ""
        for at in range(len(text)):
            letter = text[at : at + 1]
            shown = self.glyph(letter) or plain(letter)
            if shown is not None:
                result += shown
            elif not result.endswith(gap(letter)):
                result += gap(letter)
        has_words = result.strip(" .*:()<")  # beside gaps and what stands in for emoji
        if "..." in result and not has_words:
            return ""
        return " ".join(result.split())

    def glyph(self, letter: str) -> "str | None":
        """What a font has for that letter."""
        if " " <= letter <= "~" or (letter == "°" and self.has_degree):
            return letter
        if not self.japanese:
            return None
        if "\u4e00" <= letter <= "\u9fff":  # a kanji
            self.lcd.setFont(self.japanese)
            return letter if self.lcd.textWidth(letter) > _BOX_WIDTH else _MISSING_KANJI
        if letter in _SIGNS or is_within(letter, _JAPANESE):
            return letter
        return None


def is_within(letter: str, ranges: "tuple[int, ...]") -> bool:
    code = ord(letter)
    for at in range(0, len(ranges), 2):
        if ranges[at] <= code <= ranges[at + 1]:
            return True
    return False


def plain(letter: str) -> "str | None":
    """The same letter in ASCII, if it has such a form."""
    if letter < " " or letter in "\xa0\u2009\u202f\u3000":  # a control, or a kind of space
        return " "
    if is_within(letter, _UNSEEN):
        return ""
    at = _STAND_INS.find(letter)
    if at >= 0:
        at = _STAND_INS.find(" ", at) + 1
        return _STAND_INS[at : _STAND_INS.find("\n", at)]
    for start, table in ((_LATIN_START, _LATIN), (_VIETNAMESE_START, _VIETNAMESE)):
        at = ord(letter) - start
        if 0 <= at < len(table):
            return table[at : at + 1]
    return None


def gap(letter: str) -> str:
    """What shows that some words are missing, or a symbol."""
    return "..." if is_within(letter, _SCRIPTS) else "*"


def wrap(text: str, measure: "Callable[[str], int]", width: int, most: int) -> "list[str]":
    """At most `most` lines. If the text needs more, the last one ends in `..`."""
    lines: "list[str]" = []
    while text and len(lines) < most:
        end = 1
        while end < len(text) and measure(text[: end + 1]) <= width:
            end += 1
        if end == len(text):
            return lines + [text]
        if len(lines) == most - 1:
            while end and measure(text[:end] + "..") > width:
                end -= 1
            return lines + [text[:end].rstrip() + ".."]
        following = text[end : end + 1]
        space = text.rfind(" ", 0, end + 1)
        if following <= "~" and space > 0:  # keep a Latin word whole
            end = space
        elif following in _STARTS_NO_LINE and end > 1:
            end -= 1
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines
