"""How wide and high UIFlow2's fonts are, and which letters they have. It also runs on MicroPython.

The figures are from the firmware's sources. Up to 2.4.2 the fonts are DejaVu and efont. From 2.4.3
the same names stand for Montserrat and Alibaba Sans JP, which are larger.
"""

# ruff: noqa: E501

from .kanji import KANJI

# How far each ASCII character moves the pen, from the space on, as a digit in base 36.
_DEJAVU_12 = "566b9cb4667b5555999999999955bbb7e999a98aa4487baa9a998a9c88a656b77998995994484c999968697a776959b"
_DEJAVU_18 = "789gcie588ag7877cccccccccc77gggbjddefcbff77dbhffcfecdfdkede878gaabcacc7cc66b6icccc998cchccac7cg"
_DEJAVU_24 = "9bclgok8aadl9a99gggggggggg99lllephhijgfkj88hemjkfkiggjhpigha9alddfgegf9gg88f7pgfggbdagglggeg9gl"
_MONTSERRAT_14 = "446a9ca3556835359588989899338888fabac99bb47a8dbcaca98bag9995558788a8a95aa4494fa9aa676a8d8875458"
_MONTSERRAT_18 = "557dbfc4667b4746c7aacabbcb44bbbajdedfcbef69dbhffdfdbbedkccc666b9bbcacb6cc55b5jcbcc797cagaa9656b"
_MONTSERRAT_24 = "669hfkg588ae5958g9eegefeff55eeeepiihkgfjk7chenkkhkhfejhrggg888eceegegf9hg77f7pgfggacagdmddd878e"
_ALIBABA_24 = "69aeekf699be8b8ceeeeeeeeee99eeeblhfehddgh79fckiififedhgmgff8c8ecaffcfe8ff77d7mffff9c8fdkddd858e"

# Of the Japanese font: the first and the last letter of each range, and then single ones.
_RANGES = "ΑΡ ΣΩ αρ σω Ая ⅠⅩ ←↓ ①⑳ \u3000〃 々〕 ぁゔ ゛ゞ ァヾ ！～ ｡ﾟ ￠￥"
_SIGNS = "¥§¨°±´¶·×÷Ёё‐―‘’“”†‡‥…′″※⇒⇔√∞≒≠≡≦≧■□▲△▼▽◆◇○◎●◯"
_WIDER = "ШЩЮⅦⅧ"  # than a kanji, by up to a quarter


class Font:
    """A Latin font of UIFlow2 up to 2.4.2. It has only ASCII."""

    is_japanese = False
    overhang = 0  # how far the first and the last letter of a text may stick out

    def __init__(self, size: int, height: int, advances: str) -> None:
        self.size = size
        self.height = height
        self._advances = advances

    def has(self, letter: str) -> bool:
        return " " <= letter <= "~"

    def width(self, text: str) -> int:
        width = 0
        for letter in text:
            if " " <= letter <= "~":
                width += int(self._advances[ord(letter) - ord(" ")], 36)
            else:
                width += self._other_advance(letter)
        return width + self.overhang if text else 0

    def _other_advance(self, letter: str) -> int:
        return self.width(" ")


class _Montserrat(Font):
    overhang = 3

    def has(self, letter: str) -> bool:
        return super().has(letter) or letter == "°"

    def _other_advance(self, letter: str) -> int:
        if letter == "°":
            return self.size * 4 // 9
        return self.height * 5 // 8  # the box of a missing glyph


class _Efont(Font):
    """A missing glyph's box is as wide as a kanji, so no program can tell which it lacks."""

    is_japanese = True

    def has(self, letter: str) -> bool:
        if super().has(letter) or letter in _SIGNS:
            return True
        if "\u4e00" <= letter <= "\u9fff":
            return self._has_kanji(letter)
        return any(ends[0] <= letter <= ends[1] for ends in _RANGES.split(" "))

    def _has_kanji(self, letter: str) -> bool:
        return True

    def _other_advance(self, letter: str) -> int:
        is_half_width = "｡" <= letter <= "ﾟ"
        return self.size // 2 if is_half_width else self.size


class _Alibaba(_Efont):
    overhang = 3

    def _has_kanji(self, letter: str) -> bool:
        return letter in KANJI

    def _other_advance(self, letter: str) -> int:
        if not self.has(letter):
            return self.height * 5 // 8
        if letter in _WIDER:
            return self.size * 5 // 4
        return super()._other_advance(letter)


class Fonts:
    """`M5.Lcd.FONTS`."""

    DejaVu12: Font
    DejaVu18: Font
    DejaVu24: Font

    def __init__(self, has_japanese: bool, are_new: bool) -> None:
        if are_new:
            self.DejaVu12 = _Montserrat(14, 16, _MONTSERRAT_14)
            self.DejaVu18 = _Montserrat(18, 21, _MONTSERRAT_18)
            self.DejaVu24 = _Montserrat(24, 27, _MONTSERRAT_24)
        else:
            self.DejaVu12 = Font(12, 13, _DEJAVU_12)
            self.DejaVu18 = Font(18, 18, _DEJAVU_18)
            self.DejaVu24 = Font(24, 25, _DEJAVU_24)
        if has_japanese:
            self.EFontJA24 = _Alibaba(24, 27, _ALIBABA_24) if are_new else _Efont(24, 24, "c" * 95)
