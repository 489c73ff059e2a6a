"""When two texts count as the same, and how a long one is shortened."""

import re
from json.encoder import encode_basestring as quote
from unicodedata import normalize

# They choose a glyph, such as the coloured or the plain ☕, and can't be seen.
_VARIATION_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_WAVE_DASH = "\u301c"  # a Mac types this one; Windows types U+FF5E, which NFKC makes "~"
_KATAKANA = re.compile("[\u30a1-\u30f6\u30fd\u30fe]+")
_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30FF)}
# Latin and Greek letters, the Russian ё, and accents that have no letter of their own.
_ACCENTED = re.compile(
    "[\u00e0-\u024f\u0300-\u036f\u0390\u03ac-\u03b0\u03ca-\u03ce\u0451\u1e00-\u1eff]"
)
_LOOSE_ACCENTS = "".join(map(chr, range(0x300, 0x370)))
_WITHOUT_STROKE = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}


def item_key(text: str) -> str:
    return normalize("NFKC", _VARIATION_SELECTORS.sub("", text)).replace(_WAVE_DASH, "~").strip()


def id_key(text: str) -> str:
    return item_key(text).casefold()


def search_key(text: str) -> str:
    """Without case, katakana or accents. The marks of other scripts stay: かぎ is not かき."""
    key = _KATAKANA.sub(lambda run: run[0].translate(_TO_HIRAGANA), id_key(text))
    return _ACCENTED.sub(lambda letter: _plain(letter[0]), key)


def _plain(letter: str) -> str:
    return _WITHOUT_STROKE.get(letter) or normalize("NFD", letter)[0].strip(_LOOSE_ACCENTS)


def clip(text: str, size: int) -> str:
    return text if len(text) <= size else text[: size - 1] + "…"


def fitting(text: str, size: int) -> int:
    """How much of `text` fits in `size` characters as a JSON string."""
    cut = min(len(text), size)
    while cut > 0 and (needed := len(quote(text[:cut]))) > size:
        cut = cut * size // needed
    return max(cut, 0)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listing(texts: list[str], most: int = 5) -> str:
    shown = ", ".join(repr(clip(text, 80)) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most} more"


def sendable(text: str) -> str:
    """Paths and variables can hold lone surrogates, and one in a result would kill the server."""
    return text.encode(errors="backslashreplace").decode()
