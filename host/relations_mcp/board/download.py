"""Reads the board's file, by the cheapest means that the board knows."""

import relations_timing as timing

from ..model.limits import MAX_STORE, TOO_LARGE
from ..model.version import revision_of
from .fetch import Fetch
from .link import Progress
from .trouble import BoardError, RefusedError, UnfinishedError, keeps_changing
from .visit import Visit


def download(visit: Visit, data: bytearray, similar: bytes) -> None:
    """Complete `data`, the start of the board's file. It keeps what came before a failure."""
    info = visit.info
    port = visit.store.name
    if info.size > MAX_STORE:
        raise BoardError("refused", f"The board on {port} is left alone: {TOO_LARGE}.")
    seconds = timing.transfer_seconds(info.size)
    with visit.transfer("Reading the board", info.size, seconds) as progress:
        if not _fetch_differences(visit, data, similar, progress):
            visit.require_time_for(seconds)
            data[:] = visit.store.read(progress)
    if revision_of(bytes(data)) != info.revision:
        data.clear()
        raise keeps_changing(port)


def _fetch_differences(visit: Visit, data: bytearray, similar: bytes, progress: Progress) -> bool:
    """False for a board of the first release, which can only be read whole."""
    info = visit.info
    fetch = Fetch(visit.store, info, data, progress, visit.seconds_to_spare)
    try:
        fetch.extend_to(info.size, similar)
        if revision_of(bytes(data)) != info.revision:  # a CRC has matched by chance
            data.clear()
            fetch.extend_to(info.size, b"")
    except RefusedError as refusal:
        if refusal.code == "command":
            return False
        raise
    except BoardError as error:
        if error.kind == "too-slow":
            raise UnfinishedError.reading(visit.store.name, len(data), info.size) from error
        raise
    return True
