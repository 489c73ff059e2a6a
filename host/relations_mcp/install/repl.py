"""The board's raw REPL. Only this module knows mpremote, whose Python API is unstable."""

import hashlib
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from ..board.port import close_serial, open_serial
from ..model.errors import RelationsError

_READ_SECONDS = 2
_ENTER_SECONDS = 10  # a board that resets on open misses Ctrl-C, and a program may swallow it
_SETTLE_SECONDS = 0.3
_LISTEN_SECONDS = 0.005
_CHUNK_SIZE = 1024  # of a file, for each round trip. It has to fit beside an interrupted program.
_REVISION_DIGITS = 16
_CTRL_A, _CTRL_C, _CTRL_D = b"\x01", b"\x03", b"\x04"


class _Transport(SerialTransport):  # type: ignore[misc]
    """mpremote on a port that we open: on Windows it takes the name for a regular expression."""

    def __init__(self, port: str) -> None:
        self.serial = open_serial(port, _READ_SECONDS)
        self.use_raw_paste = True
        self.is_pty = True  # so that it waits in read(), which times out, and doesn't poll

    def close(self) -> None:
        close_serial(self.serial)

    def enter(self) -> bool:
        """Without a soft reset, which would start UIFlow2's menu again.

        A UART board keeps what was sent to a busy program, and its REPL then acts on that. So a
        banner may be an old one, and only the answer to a fresh question shows where we are.
        """
        give_up_at = time.monotonic() + _ENTER_SECONDS
        while time.monotonic() < give_up_at:
            self._ask(_CTRL_C, b">>> ", _SETTLE_SECONDS)
            if self._ask(_CTRL_A, b"raw REPL; CTRL-B to exit", _SETTLE_SECONDS):
                number = b"%d" % secrets.randbits(28)
                question = _CTRL_A + b"print(" + number + b", end='')" + _CTRL_D
                # The prompt that follows is left for mpremote.
                if self._ask(question, b"OK" + number + 2 * _CTRL_D, _READ_SECONDS):
                    return True
        return False

    def _ask(self, data: bytes, answer: bytes, seconds: float) -> bool:
        """mpremote's own wait never ends while a program keeps printing."""
        self.serial.write(data)
        heard, give_up_at = b"", time.monotonic() + seconds
        while heard != answer and time.monotonic() < give_up_at:
            if self.serial.in_waiting:
                heard = (heard + self.serial.read(1))[-len(answer) :]
            else:
                time.sleep(_LISTEN_SECONDS)
        return heard == answer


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

    def revision_of(self, path: str) -> str:
        return bytes(self._transport.fs_hashfile(path, "sha256")).hex()[:_REVISION_DIGITS]

    def write(self, path: str, data: bytes) -> None:
        """In place, and verified."""
        self._transport.fs_writefile(path, data, chunk_size=_CHUNK_SIZE)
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
            for entry in self._transport.fs_listdir(path):
                if stat.S_ISDIR(entry.st_mode):
                    self.remove(f"{path}/{entry.name}")
                else:
                    self._transport.fs_rmfile(f"{path}/{entry.name}")
            self._transport.fs_rmdir(path)
        elif self.exists(path):
            self._transport.fs_rmfile(path)


@contextmanager
def raw_repl(port: str) -> Iterator[Repl]:
    """However it ends, the board is reset: main.py doesn't run again until it is."""
    try:
        with closing(_Transport(port)) as transport:
            _enter(transport, port)
            try:
                yield Repl(transport)
            finally:
                _reset(transport)
    except (TransportError, OSError) as error:
        cause = (str(error).strip().splitlines() or ["no answer"])[-1]
        raise RelationsError(
            f"Work on the board at {port} broke off: {cause}. Its data is untouched. Close any "
            "serial monitor, check the cable and the board's free flash, and run this again."
        ) from error


def _reset(transport: Any) -> None:
    with suppress(TransportError, OSError):  # the port may vanish before the answer comes
        transport.exec_raw_no_follow("import machine, time; time.sleep_ms(100); machine.reset()")


def _enter(transport: _Transport, port: str) -> None:
    with suppress(OSError):  # as when a serial monitor takes a byte that we were about to read
        if transport.enter():
            return
    raise RelationsError(
        f"No MicroPython answers on {port}. Nothing was changed. The likely causes:\n"
        "  - A serial monitor, such as screen or the Arduino IDE's, takes the board's answers.\n"
        "    Close it, and run this again.\n"
        "  - The board's program ignores Ctrl-C, or has stopped taking input. Press the\n"
        "    reset button, and run this again at once.\n"
        "  - This is another device's port. Name the board's with --port.\n"
        "Only a board that has neither UIFlow2 nor MicroPython needs new firmware.\n"
        "Warning: flashing MicroPython erases the board's firmware. A stock M5 Petit would lose "
        "its face and voice, so use a second M5Stack.\n"
        "Either\n"
        "  - burn UIFlow2 for your model with M5Stack's M5Burner, or\n"
        "  - download the firmware for its chip from micropython.org, and run\n"
        "      esptool --port PORT erase-flash\n"
        "      esptool --port PORT write-flash ADDRESS FIRMWARE.bin\n"
        "    where ADDRESS is 0 on an ESP32-S3 and 0x1000 on an ESP32.\n"
        "Then run `relations install` again."
    )
