"""A board on a pty: real MicroPython, littlefs on an image, and a REPL for mpremote."""

import json
import os
import subprocess
import sys
import threading
import time

from .micropython import ENVIRONMENT, ROOT, SCRIPTS, blank_image, interpreter

HARD_RESET = 3


class VirtualBoard:
    def __init__(self, folder, firmware):
        """`firmware` is stock or uiflow, perhaps with "-uart" (a serial chip) or "-headless"."""
        firmware, *traits = firmware.split("-")
        self.firmware = firmware
        self.root = "/flash" if firmware == "uiflow" else ""
        self.libraries = "/flash/libs" if firmware == "uiflow" else "/lib"
        self.renames_on_reset = False
        self._command = [interpreter(), SCRIPTS / "firmware.py", folder / "flash.img"]
        self._command += [ROOT / "host/relations_sim/m5.py", firmware, *traits]
        self._drawn = folder / "flash.img.drawn"
        blank_image(folder / "flash.img", 632 * 1024)
        self._nvs = folder / "flash.img.nvs"
        self._nvs.write_text("{}")
        self._descriptors = []
        self._lock = threading.Lock()
        self._is_on = True
        self._plug_in()
        self._start()
        self._thread = threading.Thread(target=self._restart_after_resets, daemon=True)
        self._thread.start()

    @property
    def boot_option(self):
        return json.loads(self._nvs.read_text()).get("boot_option", 1)

    def draws(self, text):
        """Waits until the screen has drawn `text`, at any time since the last reset."""
        give_up_at = time.monotonic() + 30
        while text.encode() not in self._drawn.read_bytes():
            if time.monotonic() > give_up_at:
                return False
            time.sleep(0.02)
        return True

    def mpremote(self, *words):
        self._await_boot()
        command = [sys.executable, "-m", "mpremote", "connect", self.port, "resume", *words]
        done = subprocess.run(command, capture_output=True, timeout=60)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def put(self, name, text):
        self.mpremote("exec", f"f = open({name!r}, 'w'); f.write({text!r}); f.close()")

    def listdir(self, folder=""):
        code = f"import os, json; print(json.dumps(os.listdir({folder!r})))"
        return sorted(json.loads(self.mpremote("exec", code)))

    def press_reset(self):
        with self._lock:
            self._process.kill()
            self._process.wait()
            self._start()

    def switch_off(self):
        with self._lock:
            self._is_on = False
            self._process.kill()
        self._thread.join()
        for descriptor in self._descriptors:
            os.close(descriptor)

    def _await_boot(self):
        time.sleep(0.2)  # for a reset that the installer has asked for, but not waited for

    def _plug_in(self):
        import tty

        self._fd, host_fd = os.openpty()
        tty.setraw(host_fd)
        self._descriptors += [self._fd, host_fd]
        self.port = os.ttyname(host_fd)

    def _start(self):
        self._process = subprocess.Popen(
            self._command, env=ENVIRONMENT, stdin=self._fd, stdout=self._fd
        )

    def _restart_after_resets(self):
        while True:
            process = self._process
            process.wait()
            with self._lock:
                if process is not self._process:
                    continue
                if not self._is_on or process.returncode != HARD_RESET:
                    return
                if self.renames_on_reset:
                    self._plug_in()
                self._start()
