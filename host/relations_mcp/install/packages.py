"""What goes onto a board: its two packages, and the names and colours for its screen."""

import json
import subprocess
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..model.household import Character, Owner

_LONGEST_NAME = 40
_LEAST_LUMINANCE = 0.25  # a contrast of 4.5 to the screen's dark panels
STORE = "relations_store"
SCREEN = "relations_screen"

BYTECODE_VERSION = 6  # what our mpy-cross writes, and MicroPython reads since 1.19

Package = dict[str, bytes]  # by file name, in order


def source_of(package: str) -> Package:
    paths = sorted(files(package).iterdir(), key=lambda path: path.name)
    return {path.name: path.read_bytes() for path in paths if path.name.endswith(".py")}


def bytecode_of(package: str) -> Package | None:
    """It spares the board the compiling, which takes more heap than running does.

    None on a computer that mpy-cross doesn't run on.
    """
    try:
        import mpy_cross

        with TemporaryDirectory() as folder:
            compiled = {}
            for name in source_of(package):
                output = Path(folder, name).with_suffix(".mpy")
                # Line numbers and a name for each file would stay in the board's heap.
                options = ["-O3", "-s", package, "-o", str(output)]
                source = str(files(package) / name)
                subprocess.run([mpy_cross.mpy_cross, *options, source], check=True)
                compiled[output.name] = output.read_bytes()
            return compiled
    except (ImportError, OSError, subprocess.CalledProcessError):
        return None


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
