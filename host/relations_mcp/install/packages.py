"""The files of the board's two packages, as source and as bytecode.

Bytecode spares the board the compiling, which takes more heap than running does.
"""

import subprocess
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

STORE = "relations_store"
SCREEN = "relations_screen"

BYTECODE_VERSION = 6  # what our mpy-cross writes, and MicroPython reads since 1.19

Package = dict[str, bytes]  # by file name, in order


def source_of(package: str) -> Package:
    paths = sorted(files(package).iterdir(), key=lambda path: path.name)
    return {path.name: path.read_bytes() for path in paths if path.name.endswith(".py")}


def bytecode_of(package: str) -> Package | None:
    """None on a computer that mpy-cross doesn't run on, such as Windows on ARM, or NixOS."""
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
