"""The model of a board's time, for the host's time-outs, the simulator and the benchmark.

None of it was measured on hardware. docs/internals/performance.md gives each figure's source.
"""

import math

BAUD = 115_200
FRAME_PAYLOAD = 215
WIRE_OVERHEAD = 1.2
BLOCK = 4096
ERASE_SECONDS = 0.045
PAGE = 256
PAGE_SECONDS = 0.0007

# Instructions were counted on an emulated 32-bit board: 240 MHz, at two cycles each.
INSTRUCTION_SECONDS = 2 / 240e6
FRAME_INSTRUCTIONS = 1e6
REWRITE_INSTRUCTIONS = 3e6  # to open, plan and rename, at any size
REWRITE_INSTRUCTIONS_A_BYTE = 270
SCAN_INSTRUCTIONS_A_BYTE = 135  # not counted: reading and a checksum, as half of a rewrite


def wire_seconds(size: float, baud: int = BAUD) -> float:
    return size * 10 / baud  # a start bit and a stop bit on each byte


def flash_seconds(erases: float, programmed: float) -> float:
    return erases * ERASE_SECONDS + programmed / PAGE * PAGE_SECONDS


def cpu_seconds(*, frames: float = 0, written: float = 0, scanned: float = 0) -> float:
    """For the board to answer frames, to write a file, and to read one for a checksum."""
    instructions = frames * FRAME_INSTRUCTIONS + scanned * SCAN_INSTRUCTIONS_A_BYTE
    if written:
        instructions += REWRITE_INSTRUCTIONS + written * REWRITE_INSTRUCTIONS_A_BYTE
    return instructions * INSTRUCTION_SECONDS


def rewrite_seconds(size: int) -> float:
    return flash_seconds(math.ceil(size / BLOCK) + 1, size) + cpu_seconds(written=size)


def scan_seconds(size: int) -> float:
    return cpu_seconds(scanned=size)


def transfer_seconds(size: int) -> float:
    """To move that much of a file in frames, one way, without writing it."""
    return wire_seconds(size * WIRE_OVERHEAD) + cpu_seconds(frames=size / FRAME_PAYLOAD)
