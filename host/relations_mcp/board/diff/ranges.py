"""Finds stretches of a file, known only by their CRC-32, in a similar file."""

from collections.abc import Iterator
from zlib import crc32


def locate(checksums: list[int], step: int, size: int, similar: bytes) -> list[int | None]:
    """Where in `similar` each block is, if anywhere. The blocks are `step` bytes each, from the
    start of a stretch of `size` bytes; one at its end may be shorter."""
    places: list[int | None] = []
    shift = 0
    for number, checksum in enumerate(checksums):
        start = number * step
        length = min(step, size - start)
        # What precedes an edit is in line with the block before; what follows, with the end.
        guesses = start + shift, start + len(similar) - size
        place = next(
            (
                guess
                for guess in guesses
                if 0 <= guess <= len(similar) - length
                and crc32(similar[guess : guess + length]) == checksum
            ),
            None,
        )
        if place is not None:
            shift = place - start
        places.append(place)
    whole = range(min(len(checksums), size // step))
    missing = {checksums[number]: number for number in whole if places[number] is None}
    if len(missing) > 1:  # what lies between two edits has moved by who knows how much
        for place, checksum in enumerate(_rolling(similar, step)):
            if checksum in missing:
                places[missing.pop(checksum)] = place
    return places


def _rolling(data: bytes, size: int) -> Iterator[int]:
    """The CRC-32 of every stretch of `size` bytes. It is linear, so a byte can be taken out."""
    if len(data) < size:
        return
    zeros = bytes(size)
    singles = [bytes([byte]) for byte in range(256)]
    of_zeros = crc32(zeros)
    leaving = [crc32(zeros, crc32(single)) ^ of_zeros for single in singles]
    checksum = crc32(data[:size])
    yield checksum
    for old, new in zip(data, data[size:], strict=False):
        checksum = crc32(singles[new], checksum) ^ leaving[old]
        yield checksum
