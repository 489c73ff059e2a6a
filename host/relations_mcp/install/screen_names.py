"""The names and colours that the board's screen uses, as the file that it reads them from."""

import json
from collections.abc import Iterable
from typing import Any

from ..model.household import Character
from ..model.owner import Owner

_LONGEST_NAME = 40
_LEAST_LUMINANCE = 0.25  # a contrast of 4.5 to the screen's dark panels


def looks_file(
    earlier: bytes | None, characters: Iterable[Character], owners: list[Owner]
) -> bytes:
    """What `earlier` says of anyone else stays: another computer may share the board."""
    names = _section(earlier, "names")
    colours = _section(earlier, "colours")
    for owner in owners:
        if name := " ".join(owner.name.split()):
            names[owner.id] = name[:_LONGEST_NAME]
    for character in characters:
        if character.name == character.id:
            names.pop(character.id, None)
        else:
            names[character.id] = character.name
        if character.colour:
            colours[character.id] = _legible(character.colour)
        else:
            colours.pop(character.id, None)
    # MicroPython would read an escaped emoji as two lone surrogates.
    text = json.dumps({"names": names, "colours": colours}, ensure_ascii=False)
    return text.encode(errors="replace")


def _section(file: bytes | None, key: str) -> dict[str, Any]:
    try:
        return dict(json.loads(file or b"")[key])
    except (ValueError, KeyError, TypeError):
        return {}


def _legible(colour: str) -> int:
    """As 0xRRGGBB, and mixed with as much white as it takes to be read on the dark screen."""
    channels = bytes.fromhex(colour.removeprefix("#"))
    while _luminance(channels) < _LEAST_LUMINANCE:
        channels = bytes(channel + (255 - channel) // 16 for channel in channels)
    return int.from_bytes(channels)


def _luminance(channels: bytes) -> float:
    red, green, blue = (float((channel / 255) ** 2.2) for channel in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
