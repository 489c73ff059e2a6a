"""relations_screen.serve() on real MicroPython and littlefs."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.micropython import ROOT, FlashBoard, blank_image, interpreter, run_script

SCRIPTS = Path(__file__).with_name("micropython")


class ScreenBoard(FlashBoard):
    """`heard` is all that it has written: frames, and a line for each text that it drew."""

    def __init__(self, image, heap="2m", fault="", looks=None):
        self.heard = b""
        blank_image(image, 2 * 1024 * 1024)
        if looks:
            run_script("put.py", image, "relations.screen", json.dumps(looks, ensure_ascii=False))
        # The heap holds every path that it meets. In this folder they are equally long, wherever
        # the project and the image are.
        self._folder = TemporaryDirectory()
        folder = Path(self._folder.name)
        shutil.copytree(SCRIPTS, folder, dirs_exist_ok=True)
        shutil.copy(ROOT / "tests/micropython/flash_image.py", folder)
        (folder / "device").symlink_to(ROOT / "device")
        flash = folder / "flash"
        flash.symlink_to(image)
        self._tap = flash.with_suffix(".tap")
        self.process = subprocess.Popen(
            [interpreter(), "-X", f"heapsize={heap}", "serve_screen.py", flash, fault],
            cwd=folder,
            env={"MICROPYPATH": "/lib"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )

    def __exit__(self, *error):
        super().__exit__(*error)
        self._folder.cleanup()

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
