"""Prints the benchmark's tables: `uv run python -m tests.bench [--part PART]... [FILE]...`.

Files of questions, of changes or of a year, as recall.py, changes.py and quizzes.py describe them,
add their rows to the part `files`.
"""

import argparse
import os
import platform
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

from tests.support.micropython import interpreter_32

from . import (
    diary,
    differences,
    flash_costs,
    limits,
    query_cost,
    recall,
    screen_heap,
    screen_reads,
    timings,
)
from .changes import change_rows
from .page_costs import PAGE_SIZES, page_rows
from .turns import fill_rows, household_rows

SIZES = (4_000, 40_000, 400_000)
UPDATES = 40
WEAR_UPDATES = 1_000
ENDURANCE = 100_000  # erases of one block, as SPI flash is commonly rated


def everyday(folder, size):
    with flash_costs.rig(folder, size) as rig:
        rig.load()
        read, _ = rig.read()
        costs = [cost for cost, _ in rig.updates(UPDATES)]
    yield "Bytes on the line for a read", "94", read.wire_bytes
    yield "Bytes on the line for a small update", "338", max(c.wire_bytes for c in costs)
    yield "Blocks erased by an update", "", f"{mean(len(c.erased) for c in costs):.1f}"
    yield "Time of an update, modelled", "", f"{mean(c.modelled_seconds for c in costs):.2f} s"
    yield "Least heap, at 32 bits", "42 KiB", f"{flash_costs.least_heap(folder, size)} KiB"
    with_update = flash_costs.least_heap(folder, size, "update_and_serve.py")
    yield "Least heap, once a program has called `update`", "", f"{with_update} KiB"
    yield (
        "Least heap with the screen",
        "52 KiB",
        f"{screen_heap.least_screen_heap(folder, size)} KiB",
    )
    alone = flash_costs.least_heap(folder, size, is_compiled=False)
    with_screen = screen_heap.least_screen_heap(folder, size, is_compiled=False)
    yield "Least heap from source, alone and with the screen", "", f"{alone}, {with_screen} KiB"


def board_cpu(folder, size):
    outside, whole = timings.board_cpu(folder, size)
    yield (
        "CPU outside the changed target, against a bare copy",
        "1.5 ×",
        f"{outside[0] / outside[1]:.1f} ×",
    )
    yield "CPU for all of an update, against a bare copy", "", f"{whole[0] / whole[1]:.1f} ×"


def start(folder, size):
    plain, with_brief, household, empty = timings.spawn_to_first_result(folder / "spawn", size)
    yield "Start to first result, against an empty server", "1.15 ×", timings.shown(plain, empty)
    yield "The same, with a brief of 4,000", "1.15 × at 40 KB", timings.shown(with_brief, empty)
    yield "The same, with three characters", "1.15 × at 40 KB", timings.shown(household, empty)


def reminders(folder, size):
    first, later, brief = timings.reminders(folder, size)
    for name, seconds in {"A conversation's first message": first, "A later one": later}.items():
        what = f"{name} with three characters, against a brief"
        yield what, "2 × at 40 KB", timings.shown(seconds, brief)


def host(folder, size):
    targets = {
        "An update that adds an item": "3.5 × at 40 KB",
        "Any other update": "2 × at 40 KB, 1.5 × at 400 KB",
        "A read": "1.5 × at 40 KB; at 400 KB it is cut",
        "A read cut to 4,000": "3.5 × at 40 KB",
        "That read again": "3.5 × at 40 KB",
        "An update that corrects an item": "3.5 × at 40 KB",
        "A brief cut to 4,000": "3.5 × at 40 KB",
    }
    calls = timings.calls(folder, size)
    for name, (alone, baseline, _) in calls.items():
        yield (
            f"{name} with no board, against the baseline",
            targets[name],
            timings.shown(alone, baseline),
        )
    first = timings.first_cut_read(folder / "first", size)
    yield "A read cut to 4,000 as a server's first call", "", timings.shown(*first)
    for name in ("An update that adds an item", "Any other update", "A read"):
        alone, _, with_board = calls[name]
        figure = timings.shown(with_board, alone)
        yield f"{name} with the simulator, against no board", "2 × at 40 KB", figure


def flash_life(folder, size):
    """Until the most erased block reaches its rating, on the smallest flash that fits the store."""
    flash = flash_costs.SMALLEST_FLASH if size < 300_000 else flash_costs.FLASH
    wear = Counter()
    with flash_costs.rig(folder, size, flash) as rig:
        rig.load()
        extras = Counter()
        for number in range(WEAR_UPDATES):
            erased = rig.cost(lambda n=number: rig.home.update(closeness=n / 10**4)).erased
            wear.update(erased)
            extras[len(erased) - flash_costs.littlefs_blocks(rig.size)] += 1
    yield "Most erases beyond the file's own blocks", "2", max(extras)
    years = ENDURANCE / (max(wear.values()) / WEAR_UPDATES * 100) / 365
    yield (
        "Flash life at 100 updates a day, modelled",
        "",
        f"{years:.0f} years on {flash // 1024} KiB",
    )


def table(title, *measures, sizes=()):
    """Each measure yields a name, a limit and a figure. With sizes, there is a column for each."""
    rows = {}
    for arguments in [[size] for size in sizes] or [[]]:
        for measure in measures:
            with tempfile.TemporaryDirectory() as folder:
                for name, limit, figure in measure(Path(folder), *arguments):
                    rows.setdefault((name, limit), []).append(str(figure))
    columns = [f"{size // 1000} KB" for size in sizes] or ["Result"]
    print(f"## {title}\n\n| What | Target |", " | ".join(columns), "|")
    print("|---" * (2 + len(columns)) + "|")
    for head, figures in rows.items():
        print("|", " | ".join([*head, *figures]), "|")
    print(flush=True)


def main():
    def host_table(title, measure):
        return lambda: table(title, measure, sizes=options.size or SIZES)

    board = (everyday, screen_reads.rows, flash_life, board_cpu)
    parts = {
        "board": lambda: table("The board, day to day", *board, sizes=options.size or SIZES),
        "sync": lambda: table(
            "Keeping the board in step", differences.rows, sizes=differences.SIZES
        ),
        "turns": lambda: table("Taking turns", household_rows, fill_rows),
        "start": host_table("Starting", start),
        "calls": host_table("Calls", host),
        "search": host_table("Search", query_cost.query_rows),
        "messages": host_table("Messages", reminders),
        "diary": lambda: table("Remembering", diary.diary_rows, lambda folder: change_rows()),
        "files": lambda: table("Finding", lambda folder: recall.recall_rows(options.files)),
        "page": lambda: table("The owner's page", page_rows, sizes=PAGE_SIZES),
        "large": lambda: table("A large store, and a long history", limits.large_rows),
        "limits": lambda: table("At the limits", limits.rows),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="FILE")
    parser.add_argument("--part", action="append", choices=parts, help="default: all")
    parser.add_argument("--size", action="append", type=int, help="of the store, in bytes")
    options = parser.parse_args()
    for name in options.part or parts:
        parts[name]()
    print(
        f"Machine: {platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"CPython {platform.python_version()}."
    )
    if "board" in (options.part or parts):
        code = "import sys; print('%d.%d.%d' % sys.implementation.version[:3])"
        micropython = subprocess.check_output([interpreter_32(), "-c", code], text=True).strip()
        print(f"The board's code ran on 32-bit MicroPython {micropython}.")


if __name__ == "__main__":
    main()
