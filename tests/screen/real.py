"""relations_screen.serve() on real MicroPython and littlefs."""

import json
from pathlib import Path

from tests.support.micropython import FlashBoard, blank_image, run_script

SCRIPTS = Path(__file__).with_name("micropython")


class ScreenBoard(FlashBoard):
    """`heard` is all that it has written: frames, and a line for each text that it drew."""

    def __init__(self, image, kibibytes=None, fault="", looks=None, is_compiled=True):
        self.heard = b""
        blank_image(image, 2 * 1024 * 1024)
        if looks:
            run_script("put.py", image, "relations.screen", json.dumps(looks, ensure_ascii=False))
        self._start(kibibytes, SCRIPTS / "serve_screen.py", image, is_compiled, fault)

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
        (self.folder / "device" / "tap").touch()
