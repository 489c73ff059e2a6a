"""The model of a board's time. None of it was measured on hardware."""

import math

BAUD = 115_200
BLOCK = 4096
ERASE_SECONDS = 0.045
PAGE = 256
PAGE_SECONDS = 0.0007


def wire_seconds(size: float, baud: int = BAUD) -> float:
    return size * 10 / baud  # a start bit and a stop bit on each byte


def flash_seconds(erases: float, programmed: float) -> float:
    return erases * ERASE_SECONDS + programmed / PAGE * PAGE_SECONDS


def rewrite_seconds(size: int) -> float:
    return flash_seconds(math.ceil(size / BLOCK) + 1, size)
