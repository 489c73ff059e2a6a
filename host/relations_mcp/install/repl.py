"""The board's raw REPL. Only this module knows mpremote, whose Python API is unstable."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from ..errors import RelationsError

_READ_SECONDS = 2  # without one, a read on a pty can block for ever
_ENTER_SECONDS = 3
_ENTER_TRIES = 2  # some drivers reset the board on open, and it misses the first Ctrl-C


class Repl:
    """Values reach the board only through `repr`."""

    def __init__(self, transport: Any) -> None:
        self._transport = transport
        self.run("import os, sys")

    def run(self, code: str) -> None:
        self._transport.exec(code)

    def value(self, expression: str) -> Any:
        return self._transport.eval(expression)

    def exists(self, path: str) -> bool:
        return bool(self._transport.fs_exists(path))

    def read(self, path: str) -> bytes | None:
        return bytes(self._transport.fs_readfile(path)) if self.exists(path) else None

    def names_in(self, folder: str) -> list[str]:
        return list(self.value(f"os.listdir({folder!r})")) if self.exists(folder) else []

    def holds(self, path: str, data: bytes) -> bool:
        digest = self._transport.fs_hashfile(path, "sha256")
        return bool(digest == hashlib.sha256(data).digest())

    def write(self, path: str, data: bytes) -> None:
        """In place, and verified."""
        self._transport.fs_writefile(path, data)
        if not self.holds(path, data):
            raise RelationsError(f"{path} arrived damaged. Check the cable, and run this again.")

    def replace(self, path: str, data: bytes) -> None:
        self.write(path + ".tmp", data)
        self.rename(path + ".tmp", path)

    def rename(self, source: str, destination: str) -> None:
        self.run(f"os.rename({source!r}, {destination!r})")

    def make_folder(self, path: str) -> None:
        if not self.exists(path):
            self._transport.fs_mkdir(path)

    def remove(self, path: str) -> None:
        """A file or a whole folder, if it is there."""
        if self._transport.fs_isdir(path):
            for name in self.names_in(path):
                self.remove(f"{path}/{name}")
            self._transport.fs_rmdir(path)
        elif self.exists(path):
            self._transport.fs_rmfile(path)


@contextmanager
def raw_repl(port: str) -> Iterator[Repl]:
    """However it ends, the board is reset: main.py doesn't run again until it is."""
    try:
        transport = SerialTransport(port, timeout=_READ_SECONDS)
        try:
            transport.serial.write_timeout = _READ_SECONDS
            _enter(transport, port)
            try:
                yield Repl(transport)
            finally:
                _reset(transport)
        finally:
            with suppress(OSError):
                transport.close()
            transport.serial.close()  # mpremote doesn't get this far if the port has vanished
    except (TransportError, OSError) as error:
        cause = (str(error).strip().splitlines() or ["no answer"])[-1]
        raise RelationsError(
            f"Work on the board at {port} broke off: {cause}. Its data is untouched. Check the "
            "cable and the board's free flash, and run this again."
        ) from error


def _reset(transport: Any) -> None:
    with suppress(TransportError, OSError):  # the port may vanish before the answer comes
        transport.exec_raw_no_follow("import machine, time; time.sleep_ms(100); machine.reset()")


def _enter(transport: Any, port: str) -> None:
    for _ in range(_ENTER_TRIES):
        # mpremote prints what it read when it fails.
        with suppress(TransportError), redirect_stdout(io.StringIO()):
            # A soft reset would start UIFlow2's menu again, and that never gives the REPL back.
            transport.enter_raw_repl(soft_reset=False, timeout_overall=_ENTER_SECONDS)
            return
    raise RelationsError(
        f"No MicroPython answers on {port}. Nothing was changed.\n"
        "If the board has UIFlow2 or MicroPython, press its reset button and run this again.\n"
        "Warning: flashing MicroPython erases the board's firmware. A stock M5 Petit would lose "
        "its face and voice, so use a second M5Stack.\n"
        "If it has neither, then either\n"
        "  - burn UIFlow2 for your model with M5Stack's M5Burner, or\n"
        "  - download the firmware for its chip from micropython.org, and run\n"
        "      esptool --port PORT erase-flash\n"
        "      esptool --port PORT write-flash ADDRESS FIRMWARE.bin\n"
        "    where ADDRESS is 0 on an ESP32-S3 and 0x1000 on an ESP32.\n"
        "Then run `relations install` again."
    )
