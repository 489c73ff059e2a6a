from typing import NamedTuple


class Pairing(NamedTuple):
    """How to find a character's board again. The ledger stores it as a list of these three."""

    port: str
    usb_id: str | None = None
    serial_number: str | None = None
