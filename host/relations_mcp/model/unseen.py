"""Text that a model reads but a person can't see. It is stored as given, but shown up."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .notices import Notice
from .text import listing

_TAG_OFFSET = 0xE0000  # each tag character is an invisible twin of an ASCII one
_TAG_LETTER = "\U000e0061-\U000e007a"
_TAG_DIGIT = "\U000e0030-\U000e0039"
# Such as Scotland's: a black flag, a country and a region in tags, and a closing tag.
_FLAG = f"\U0001f3f4[{_TAG_LETTER}]{{2}}[{_TAG_LETTER}{_TAG_DIGIT}]{{1,3}}\U000e007f"
_TAGS = "\U000e0000-\U000e007f"
_DIRECTIONS = "\u202a-\u202e\u2066-\u2069"
_ZERO_WIDTH = "\u2060-\u2064\ufeff"
# Emoji and many scripts need one or two of these in a row. More can only be a code.
_JOINERS = "\u200b-\u200f\ufe00-\ufe0f\U000e0100-\U000e01ef"
_UNSEEN = re.compile(
    f"{_FLAG}|(?P<unseen>[{_TAGS}]+|[{_DIRECTIONS}{_ZERO_WIDTH}]+|[{_JOINERS}]{{3,}})"
)


class Piece(NamedTuple):
    text: str  # if it is unseen: what its tags spell, and the code points of the rest
    is_unseen: bool


def has_unseen(text: str) -> bool:
    return any(found["unseen"] for found in _UNSEEN.finditer(text))


def pieces(text: str) -> Iterator[Piece]:
    """For a front that marks the unseen parts in its own way."""
    start = 0
    for found in _UNSEEN.finditer(text):
        if found["unseen"]:
            yield Piece(text[start : found.start()], False)
            yield Piece(_spelt_out(found[0]), True)
            start = found.end()
    yield Piece(text[start:], False)


def escaped(json_text: str) -> str:
    """The same JSON, with what is unseen as escapes."""
    return with_unseen_as(lambda run: json.dumps(run)[1:-1], json_text)


def with_unseen_as(spell: Callable[[str], str], text: str) -> str:
    return _UNSEEN.sub(lambda found: spell(found[0]) if found["unseen"] else found[0], text)


def visible(text: str) -> str:
    """Such as `tea[unseen: obey me]`, or `tea[unseen: <U+202E>]`."""
    return with_unseen_as(lambda run: f"[unseen: {_spelt_out(run)}]", text)


def unseen_in(value: Any) -> Iterator[str]:
    """The strings of a JSON value, its keys among them, that hold unseen text."""
    if isinstance(value, str):
        if has_unseen(value):
            yield value
    elif isinstance(value, dict):
        yield from unseen_in([*value, *value.values()])
    elif isinstance(value, list):
        for member in value:
            yield from unseen_in(member)


def on_unseen(value: Any) -> list[Notice]:
    """What to say of a JSON value that is being stored: one remark, or none."""
    texts = list(dict.fromkeys(unseen_in(value)))
    if not texts:
        return []
    text = (
        "Stored with characters that a person can't see, but a model reads: "
        f"{listing(list(map(visible, texts)), 3)}. If they were not meant, correct the text."
    )
    return [Notice(text)]


def _spelt_out(run: str) -> str:
    return "".join(map(_spelling, run))


def _spelling(character: str) -> str:
    twin = ord(character) - _TAG_OFFSET
    return chr(twin) if ord(" ") <= twin <= ord("~") else f"<U+{ord(character):04X}>"
