"""How a character is shown to people: the name and colour in its `config/config.json`."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ..model.text import clip, sendable

_LONGEST_NAME = 40
_COLOUR = re.compile("#?([0-9a-f]{6}|[0-9a-f]{3})")


@dataclass(frozen=True)
class Character:
    id: str
    name: str  # its id, if it has no other
    colour: str | None  # as #rrggbb


def character_in(characters_dir: Path, character_id: str) -> Character:
    """That file is another program's, and only adorns. Whatever is wrong with it, the id serves."""
    try:
        config = json.loads((characters_dir / character_id / "config/config.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        config = None
    if not isinstance(config, dict):
        return Character(character_id, character_id, None)
    names = (_one_line(config.get(key)) for key in ("display_name", "name"))
    name = next(filter(None, names), character_id)
    return Character(character_id, name, _colour(config.get("color")))


def _one_line(value: object) -> str:
    return clip(sendable(" ".join(value.split())), _LONGEST_NAME) if isinstance(value, str) else ""


def _colour(value: object) -> str | None:
    if not isinstance(value, str) or not (match := _COLOUR.fullmatch(value.strip().lower())):
        return None
    digits = match[1]
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))
