"""Which board is meant: the one that was named, the paired one, or the only one plugged in."""

from ..board import usb
from ..board.errors import BoardError
from ..model.errors import RelationsError
from ..model.pairing import Pairing


def find_board(named_port: str | None, pairings: list[Pairing]) -> Pairing:
    paired = [*dict.fromkeys(filter(None, map(_paired_port, pairings)))]
    if len(paired) > 1 and not named_port:
        raise RelationsError(
            f"The characters are on several boards: {', '.join(paired)}. Pick one with --port."
        )
    return usb.pairing_for(named_port or next(iter(paired), None) or _only_candidate())


def described(port: str) -> str:
    found = usb.usb_port_at(port)
    return f"{port} ({found.kind})" if found and found.kind else port


def _paired_port(pairing: Pairing) -> str | None:
    """Only a board known by USB id can be told from whatever has its old port name."""
    try:
        return usb.locate(pairing) if pairing.usb_id or not usb.candidates() else None
    except BoardError:
        return None


def _only_candidate() -> str:
    found = usb.candidates()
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
