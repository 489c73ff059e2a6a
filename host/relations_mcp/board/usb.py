"""Finds boards among the serial ports, by USB id and serial number. It opens none."""

import os
import re
import sys
from typing import NamedTuple

from ..model.board_state import Pairing
from ..model.errors import RelationsError
from .errors import BoardError

_ESPRESSIF = "303a:"
_ROM = "303a:1001"  # also what an S3 shows for a moment after each reset
_UIFLOW = "UIFlow2 on an ESP32-S3"
# Windows doesn't pass a product's name on, so there UIFlow2 is known by these alone.
_UIFLOW_IDS = {
    "303a:8120": _UIFLOW,  # every model up to 2.4.4, and the AtomS3 since
    "303a:811a": "UIFlow2 on a CoreS3",
    "303a:815f": "UIFlow2 on an AtomS3 Lite",
    "303a:832b": "UIFlow2 on a StickS3",
    "303a:81da": "UIFlow2 on a Cardputer",
    "303a:830b": "UIFlow2 on a DinMeter",
    "303a:832f": "UIFlow2 on a StopWatch",
    "303a:817a": "UIFlow2 on a Tab5",
    "303a:816b": _UIFLOW,
    "303a:8187": _UIFLOW,
    "303a:81dd": _UIFLOW,
}
_KNOWN_IDS = _UIFLOW_IDS | {
    "303a:4001": "MicroPython on an ESP32-S3",
    _ROM: "an ESP32-S3, perhaps without MicroPython",
    "1a86:55d4": "a CH9102 serial chip",
    "10c4:ea60": "a CP210x serial chip",
    "0403:6001": "an FTDI serial chip",
}


class UsbPort(NamedTuple):
    port: str
    usb_id: str
    serial_number: str | None
    kind: str | None  # None if it is nothing that an M5Stack shows itself as


def usb_ports() -> list[UsbPort]:
    from serial.tools import list_ports  # a server without a board never needs it

    found = []
    for port in sorted(list_ports.comports()):
        if port.vid is not None and port.pid is not None:
            usb_id = f"{port.vid:04x}:{port.pid:04x}"
            names = f"{port.product} {port.interface} {port.description}".lower()
            is_uiflow = usb_id.startswith(_ESPRESSIF) and "uiflow2" in names
            kind = _KNOWN_IDS.get(usb_id, _UIFLOW if is_uiflow else None)
            found.append(UsbPort(port.device, usb_id, port.serial_number or None, kind))
    return found


def candidates() -> list[UsbPort]:
    return [port for port in usb_ports() if port.kind]


def usb_port_at(port: str) -> UsbPort | None:
    return next((usb for usb in usb_ports() if is_same_port(usb.port, port)), None)


def pairing_for(port: str) -> Pairing:
    usb = usb_port_at(port)
    return Pairing(port, usb.usb_id, usb.serial_number) if usb else Pairing(port)


def is_at(pairing: Pairing, port: str) -> bool:
    found = _find(pairing)
    return found is not None and is_same_port(found, port)


def locate(pairing: Pairing) -> str:
    """The paired board's port today. Its old name may belong to another device by now."""
    if port := _find(pairing):
        return port
    raise BoardError(
        "no-port",
        f"The paired board (USB {pairing.usb_id}, last on {pairing.port}) is unplugged. Plug it "
        "in, or pair it again with `relations install`.",
    )


def _find(pairing: Pairing) -> str | None:
    if not pairing.usb_id:
        return pairing.port
    alike = [usb.port for usb in usb_ports() if _could_be(usb, pairing)]
    if any(is_same_port(port, pairing.port) for port in alike):
        return pairing.port
    # Cheap serial chips all call themselves 0001.
    has_own_number = (pairing.serial_number or "").lstrip("0") not in ("", "1")
    return alike[0] if len(alike) == 1 and has_own_number else None


def _could_be(usb: UsbPort, pairing: Pairing) -> bool:
    if mac := _mac(pairing):  # new firmware may bring a new USB id
        return mac == _mac(usb) and (usb.usb_id != _ROM or pairing.usb_id == _ROM)
    return (usb.usb_id, usb.serial_number) == (pairing.usb_id, pairing.serial_number)


def _mac(device: UsbPort | Pairing) -> str | None:
    """An S3's serial number is its MAC address. MicroPython adds four digits that it never sets."""
    digits = (device.serial_number or "").replace(":", "").lower()
    is_mac = re.fullmatch("[0-9a-f]{12}([0-9a-f]{4})?", digits)
    return digits[:12] if is_mac and (device.usb_id or "").startswith(_ESPRESSIF) else None


def is_same_port(one: str, other: str) -> bool:
    return real_name(one) == real_name(other)


def real_name(port: str) -> str:
    """The same for every spelling of one port."""
    if sys.platform == "win32":  # resolving a COM port's name would open it
        return port.upper().removeprefix("\\\\.\\")
    return port if "://" in port else os.path.realpath(port)


def find_board(named_port: str | None, pairings: list[Pairing]) -> Pairing:
    """The one that was named, the paired one, or the only one plugged in."""
    paired = [*dict.fromkeys(filter(None, map(_paired_port, pairings)))]
    if len(paired) > 1 and not named_port:
        raise RelationsError(
            f"The characters are on several boards: {', '.join(paired)}. Pick one with --port."
        )
    return pairing_for(named_port or next(iter(paired), None) or _only_candidate())


def described(port: str) -> str:
    found = usb_port_at(port)
    return f"{port} ({found.kind})" if found and found.kind else port


def _paired_port(pairing: Pairing) -> str | None:
    """Only a board known by USB id can be told from whatever has its old port name."""
    try:
        return locate(pairing) if pairing.usb_id or not candidates() else None
    except BoardError:
        return None


def _only_candidate() -> str:
    found = candidates()
    if not found:
        raise BoardError(
            "no-port",
            "No M5Stack was found on USB. Plug it in with a data cable, or name its port with "
            "--port.",
        )
    if len(found) > 1:
        lines = [f"  {port.port}  {port.usb_id}  {port.kind}" for port in found]
        raise RelationsError(
            "\n".join(["Several ports could be it. Pick one with --port:", *lines])
        )
    return found[0].port
