"""Finds boards among the serial ports, by USB id and serial number. It opens none."""

import os
import sys
from typing import NamedTuple

from ..pairing import Pairing
from .trouble import BoardError

KNOWN_IDS = {
    "303a:8120": "UIFlow2 on an ESP32-S3",
    "303a:4001": "MicroPython on an ESP32-S3",
    "303a:1001": "an ESP32-S3, perhaps without MicroPython",
    "1a86:55d4": "a CH9102 serial chip",
    "10c4:ea60": "a CP210x serial chip",
    "0403:6001": "an FTDI serial chip",
}


class UsbPort(NamedTuple):
    port: str
    usb_id: str
    serial_number: str | None


def usb_ports() -> list[UsbPort]:
    from serial.tools import list_ports  # a server without a board never needs it

    return [
        UsbPort(port.device, f"{port.vid:04x}:{port.pid:04x}", port.serial_number or None)
        for port in sorted(list_ports.comports())
        if port.vid is not None and port.pid is not None
    ]


def candidates() -> list[UsbPort]:
    return [port for port in usb_ports() if port.usb_id in KNOWN_IDS]


def pairing_for(port: str) -> Pairing:
    for usb in usb_ports():
        if _is_same(usb.port, port):
            return Pairing(port, usb.usb_id, usb.serial_number)
    return Pairing(port)


def locate(pairing: Pairing) -> str:
    """The paired board's port today. Its old name may belong to another device by now."""
    if not pairing.usb_id:
        return pairing.port
    alike = [usb.port for usb in usb_ports() if usb[1:] == pairing[1:]]
    if any(_is_same(port, pairing.port) for port in alike):
        return pairing.port
    # Cheap serial chips all call themselves 0001.
    if len(alike) == 1 and (pairing.serial_number or "").lstrip("0") not in ("", "1"):
        return alike[0]
    raise BoardError(
        "no-port",
        f"The paired board (USB {pairing.usb_id}, last on {pairing.port}) is unplugged. Plug it "
        "in, or pair it again with `relations install`.",
    )


def _is_same(one: str, other: str) -> bool:
    if sys.platform == "win32":  # resolving a COM port's name would open it
        return one.upper().removeprefix("\\\\.\\") == other.upper().removeprefix("\\\\.\\")
    return os.path.realpath(one) == os.path.realpath(other)
