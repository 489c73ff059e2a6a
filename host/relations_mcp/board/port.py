"""Opens and closes a port without resetting the chip behind it."""

import errno
import sys
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import serial

import relations_timing as timing
from relations_sim import SimulatedBoard

from .errors import BoardError
from .usb import pairing_for

SIM = "sim"
_READ_SECONDS = 0.02
_WRITE_SECONDS = 1.0
_SILICON_LABS = "10c4:"
_IN_USE = b"already in use"  # ser2net says so to a second client, and hangs up
_GREETING_BYTES = 200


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
    is_instant = False

    def __init__(self, name: str) -> None:
        self.name = name
        self._serial = open_serial(name, _READ_SECONDS)
        self._greeting = b""  # what came first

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
            data = self._serial.read(max(1, self._serial.in_waiting))
        except OSError as error:
            raise self._gone() from error
        if len(self._greeting) < _GREETING_BYTES:
            self._greeting += data
        return data

    def close(self) -> None:
        close_serial(self._serial)

    def _gone(self) -> BoardError:
        if _scheme(self.name) and _IN_USE in self._greeting + _last_words(self._serial):
            return _server_is_busy(self.name)
        return BoardError(
            "no-port",
            f"The board on {self.name} was unplugged or hung up, or a serial monitor is reading "
            "its port too.",
        )


def open_serial(name: str, read_seconds: float) -> serial.Serial:
    """RTS on with DTR off resets an ESP32, so the lines never pass through that state."""
    try:
        line = serial.serial_for_url(
            name,
            baudrate=timing.BAUD,
            timeout=read_seconds,
            # That handler refuses one. Its socket has a time-out of its own.
            write_timeout=None if _scheme(name) == "rfc2217" else _WRITE_SECONDS,
            exclusive=True,
            do_not_open=True,
        )
        if _scheme(name) == "socket":
            # Opening would throw away what the server says at once. Nothing there is stale.
            vars(line)["reset_input_buffer"] = lambda: None
        if _sets_lines_apart(name):
            line.dtr = False
            line.rts = False
            line.open()
            line.dtr = True
            line.rts = True
        else:
            line.open()
    except Exception as error:  # pyserial lets termios.error and its URL handlers' through
        raise _cannot_open(name, error) from error
    return line


def close_serial(line: serial.Serial) -> None:
    with suppress(OSError, ValueError):  # a pty has no such lines, and a server may refuse
        line.rts = False
        line.dtr = False
    if _scheme(line.port or "") == "socket":
        # pyserial would sleep 0.3 s after closing the socket.
        vars(line)["_socket"].close()
        line.is_open = False
    with suppress(OSError):
        line.close()


def _last_words(line: serial.Serial) -> bytes:
    """What a server said before it hung up."""
    words = b""
    with suppress(OSError):  # which is how a socket ends
        while len(words) < _GREETING_BYTES and (byte := line.read(1)):
            words += byte
    return words


def _server_is_busy(name: str) -> BoardError:
    return BoardError(
        "busy",
        f"The serial server at {name} is busy: another program or computer is connected to it. "
        "Close that, or let its call finish.",
    )


def _scheme(name: str) -> str:
    return name.partition("://")[0].lower() if "://" in name else ""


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
    # An RFC 2217 server took the connection and hung up. pyserial loses what it said.
    if isinstance(error, ConnectionError):
        return _server_is_busy(name)
    if "option 'control'" in str(error):
        return BoardError(
            "no-port",
            f"The serial server at {name} doesn't confirm the port's control lines. Add "
            "?ign_set_control to the end of that address.",
        )
    if _scheme(name) in ("socket", "rfc2217"):
        return BoardError(
            "no-port",
            f"No serial server answers at {name} ({error}). Start it on the computer that has the "
            "board, or correct RELATIONS_PORT.",
        )
    cause = "no such port" if code == errno.ENOENT else error
    return BoardError(
        "no-port",
        f"The board is unplugged, or {name} is not its port ({cause}). Plug it in with a data "
        "cable, or correct RELATIONS_PORT.",
    )
