"""Runs the board's code on the real interpreter."""

import os
import select
import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from relations_mcp.install.packages import SCREEN, STORE, bytecode_of, source_of

ROOT = Path(__file__).parents[2]
SCRIPTS = ROOT / "tests" / "micropython"
ENVIRONMENT = {"MICROPYPATH": f"{ROOT / 'device'}:{SCRIPTS}:.frozen"}
_PATH_32 = os.environ.get("MICROPYTHON_32") or str(ROOT / ".tools/micropython32/micropython")


def _find(name, cure):
    path = shutil.which(name)
    if not path:
        stop = pytest.fail if os.environ.get("REQUIRE_MICROPYTHON") else pytest.skip
        stop(cure)
    return str(Path(path).absolute())


def interpreter():
    """The newest release, at this computer's word size."""
    return _find(
        os.environ.get("MICROPYTHON") or "micropython",
        "needs MicroPython: run `micromamba create -y -p .tools/micropython -c conda-forge "
        "micropython` and set MICROPYTHON=.tools/micropython/bin/micropython",
    )


def interpreter_32():
    """The boards' word size, and UIFlow2 2.4.2's release. Only here is a heap like a board's."""
    return _find(
        _PATH_32, "needs 32-bit MicroPython: run `.ci/fetch-micropython32 .tools/micropython32`"
    )


def likest_a_board():
    """For a test that either will do for."""
    return interpreter_32() if shutil.which(_PATH_32) else interpreter()


def in_heap(kibibytes):
    """How a command line starts. None is for a test that the heap doesn't matter to."""
    if kibibytes is None:
        return [likest_a_board(), "-X", "heapsize=2m"]
    return [interpreter_32(), "-X", f"heapsize={kibibytes}k"]


@cache
def _packages(is_compiled):
    return {name: (bytecode_of if is_compiled else source_of)(name) for name in (STORE, SCREEN)}


def put_packages(folder, is_compiled):
    """As `relations install` brings them, or else as `mip` does."""
    for package, files in _packages(is_compiled).items():
        (folder / package).mkdir(parents=True)
        for name, data in files.items():
            (folder / package / name).write_bytes(data)


def run_script(name, *arguments, cwd=None, build=likest_a_board):
    command = [build(), "-X", "heapsize=32m", SCRIPTS / name, *map(str, arguments)]
    done = subprocess.run(command, env=ENVIRONMENT, cwd=cwd, capture_output=True, timeout=240)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode()


def blank_image(path, size):
    path.write_bytes(b"\xff" * size)
    return path


class FlashBoard:
    """relations_store on littlefs on real MicroPython. It is its own port, over pipes."""

    name = "micropython"
    is_instant = True

    def __init__(self, image, kibibytes=None, script="serve.py", is_compiled=False):
        self._start(kibibytes, SCRIPTS / script, image, is_compiled)

    def _start(self, kibibytes, script, image, is_compiled, *arguments):
        self._log = image.with_name(image.name + ".log")
        # The heap holds every path that it meets. In this folder they are equally long, wherever
        # the project and the image are.
        command = [*in_heap(kibibytes), script.name, "flash", *arguments]
        self._folder = TemporaryDirectory()
        self.folder = Path(self._folder.name)
        put_packages(self.folder / "device", is_compiled)
        for path in (SCRIPTS / "flash_image.py", *script.parent.glob("*.py")):
            shutil.copy(path, self.folder)
        (self.folder / "flash").symlink_to(image)
        (self.folder / "flash.log").symlink_to(self._log)
        self.process = subprocess.Popen(
            command,
            cwd=self.folder,
            env={"MICROPYPATH": "/lib"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.communicate()
        self._folder.cleanup()

    def write(self, data):
        self.process.stdin.write(data)

    def read(self):
        # A busy test machine is no lost frame: waiting here keeps the link from resending.
        is_ready = select.select([self.process.stdout], [], [], 30)[0]
        if is_ready and (data := self.process.stdout.read(4096)):
            return data
        raise BrokenPipeError("MicroPython has ended or hangs")

    def close(self):
        pass

    def take_wear(self):
        """The blocks erased and the bytes programmed since the last call."""
        entries = [line.split() for line in self._log.read_text().splitlines()]
        self._log.write_text("")
        erased = [int(number) for kind, number in entries if kind == "erase"]
        return erased, sum(int(number) for kind, number in entries if kind == "program")
