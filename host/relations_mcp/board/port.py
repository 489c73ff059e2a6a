"""Opens and closes a port without resetting the chip behind it."""

import errno
import sys
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import serial

import relations_timing as timing
from relations_sim import SimulatedBoard

from .trouble import BoardError
from .usb import pairing_for

SIM = "sim"
_READ_SECONDS = 0.02
_WRITE_SECONDS = 1.0
_SILICON_LABS = "10c4:"


class Port(Protocol):
    name: str
    is_instant: bool  # there is no line, and so no transfer is too long

    def write(self, data: bytes) -> None: ...

    def read(self) -> bytes:
        """What has arrived. It waits a moment at most."""

    def close(self) -> None: ...


def open_port(name: str, sim_flash: Path) -> Port:
    return InProcessPort(SimulatedBoard(sim_flash)) if name == SIM else SerialPort(name)


class InProcessPort:
    name = SIM
    is_instant = True

    def __init__(self, board: SimulatedBoard) -> None:
        self._board = board
        self._output = bytearray()
        board.on_output = self._output.extend

    def write(self, data: bytes) -> None:
        self._board.feed(data)

    def read(self) -> bytes:
        data = bytes(self._output)
        self._output.clear()
        return data

    def close(self) -> None:
        self._board.power_off()


class SerialPort:
    """RTS on with DTR off resets an ESP32, so the lines never pass through that state."""

    is_instant = False

    def __init__(self, name: str) -> None:
        self.name = name
        try:
            self._serial = serial.serial_for_url(
                name,
                baudrate=timing.BAUD,
                timeout=_READ_SECONDS,
                write_timeout=_WRITE_SECONDS,
                exclusive=True,
                do_not_open=True,
            )
            if _sets_lines_apart(name):
                self._serial.dtr = False
                self._serial.rts = False
                self._serial.open()
                self._serial.dtr = True
                self._serial.rts = True
            else:
                self._serial.open()
        except Exception as error:  # pyserial lets termios.error and its URL handlers' through
            raise _cannot_open(name, error) from error

    def write(self, data: bytes) -> None:
        try:
            self._serial.write(data)
        except serial.SerialTimeoutException as error:
            with suppress(Exception):
                self._serial.reset_output_buffer()  # or closing would wait for it to drain
            raise BoardError(
                "silent", f"The board on {self.name} takes no input. Reset it."
            ) from error
        except OSError as error:
            raise self._gone() from error

    def read(self) -> bytes:
        try:
            return self._serial.read(max(1, self._serial.in_waiting))
        except OSError as error:
            raise self._gone() from error

    def close(self) -> None:
        with suppress(OSError):  # a pty has no such lines
            self._serial.rts = False
            self._serial.dtr = False
        if self.name.startswith("socket://"):
            # pyserial would sleep 0.3 s after closing the socket.
            vars(self._serial)["_socket"].close()
            self._serial.is_open = False
        with suppress(OSError):
            self._serial.close()

    def _gone(self) -> BoardError:
        return BoardError("no-port", f"The board on {self.name} was unplugged or hung up.")


def _sets_lines_apart(name: str) -> bool:
    """Windows' CP210x driver may raise RTS before DTR when it opens the port."""
    return sys.platform == "win32" and (pairing_for(name).usb_id or "").startswith(_SILICON_LABS)


def _cannot_open(name: str, error: Exception) -> BoardError:
    code = getattr(error, "errno", None)
    # Windows reports a port in use as denied access, and only in words.
    if code in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in str(error):
        return BoardError(
            "busy",
            f"The port {name} is busy: another program holds it. Close mpremote, Thonny or any "
            "serial monitor, or let `relations sync` finish.",
        )
    if code in (errno.EACCES, errno.EPERM):
        return BoardError(
            "no-permission",
            f"No permission to open {name}. On Linux, join the dialout group "
            "(`sudo usermod -aG dialout $USER`) and log in again.",
        )
    cause = "no such port" if code == errno.ENOENT else error
    return BoardError(
        "no-port",
        f"The board is unplugged, or {name} is not its port ({cause}). Plug it in with a data "
        "cable, or correct RELATIONS_PORT.",
    )
