"""relations_screen.serve() on real MicroPython and littlefs."""

import json
import subprocess
from pathlib import Path

from tests.support.micropython import ROOT, FlashBoard, blank_image, interpreter, run_script

SCRIPTS = Path(__file__).with_name("micropython")


class ScreenBoard(FlashBoard):
    """`heard` is all that it has written: frames, and a line for each text that it drew."""

    def __init__(self, image, heap="2m", fault="", looks=None):
        self._tap = image.with_name(image.name + ".tap")
        self.heard = b""
        blank_image(image, 2 * 1024 * 1024)
        if looks:
            run_script("put.py", image, "relations.screen", json.dumps(looks, ensure_ascii=False))
        self.process = subprocess.Popen(
            [interpreter(), "-X", f"heapsize={heap}", SCRIPTS / "serve_screen.py", image, fault],
            cwd=ROOT / "device",
            env={"MICROPYPATH": f"/lib:{ROOT / 'tests' / 'micropython'}"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )

    def read(self):
        self.heard += (data := super().read())
        return data

    def draws(self, text):
        """Wait for that text, and drop what was heard up to it. False if the screen failed."""
        wanted = f"drew {text}".encode()
        while wanted not in self.heard and b"relations_screen:" not in self.heard:
            self.read()
        before, found, self.heard = self.heard.partition(wanted)
        return bool(found) and b"relations_screen:" not in before

    def tap(self):
        self._tap.touch()
