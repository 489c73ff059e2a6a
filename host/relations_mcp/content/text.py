"""When two texts count as the same, and how a long one is shortened."""

from collections.abc import Iterable
from functools import partial
from unicodedata import normalize

_nfkc = partial(normalize, "NFKC")
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in [*range(0x30A1, 0x30F7), 0x30FD, 0x30FE]}


def item_key(text: str) -> str:
    return _nfkc(text).strip()


def item_keys(texts: list[str]) -> set[str]:
    return set(map(str.strip, map(_nfkc, texts)))  # a list has thousands, and this loop is all C


def id_key(text: str) -> str:
    return item_key(text).casefold()


def search_key(text: str) -> str:
    return id_key(text).translate(_KATAKANA_TO_HIRAGANA)


def clip(text: str, size: int) -> str:
    return text if len(text) <= size else text[: size - 1] + "…"


def listing(texts: list[str], most: int = 5) -> str:
    shown = ", ".join(repr(clip(text, 80)) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most} more"


def lookalike_notice(unknown: str, targets: Iterable[str]) -> list[str]:
    alike = [target for target in targets if id_key(target) == id_key(unknown)]
    return [f"{unknown!r} differs from {listing(alike)} only in case or width."] if alike else []


def sendable(text: str) -> str:
    """Paths and variables can hold lone surrogates, and one in a result would kill the server."""
    return text.encode(errors="backslashreplace").decode()
