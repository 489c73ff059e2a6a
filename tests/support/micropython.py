"""Runs the board's code on the real interpreter."""

import os
import select
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPTS = ROOT / "tests" / "micropython"
ENVIRONMENT = {"MICROPYPATH": f"{ROOT / 'device'}:{SCRIPTS}:.frozen"}


def interpreter():
    path = shutil.which(os.environ.get("MICROPYTHON") or "micropython")
    if not path:
        stop = pytest.fail if os.environ.get("REQUIRE_MICROPYTHON") else pytest.skip
        stop(
            "needs MicroPython: run `micromamba create -y -p .tools/micropython -c conda-forge "
            "micropython` and set MICROPYTHON=.tools/micropython/bin/micropython"
        )
    return str(Path(path).absolute())


def run_script(name, *arguments, cwd=None):
    command = [interpreter(), "-X", "heapsize=32m", SCRIPTS / name, *map(str, arguments)]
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

    def __init__(self, image, heap="2m", script="serve.py"):
        self._log = image.with_name(image.name + ".log")
        self.process = subprocess.Popen(
            [interpreter(), "-X", f"heapsize={heap}", script, image],
            cwd=SCRIPTS,
            env=ENVIRONMENT,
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
