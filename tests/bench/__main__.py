"""Prints the table of docs/performance.md: `uv run python -m tests.bench`."""

import ast
import os
import platform
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

from tests.support.micropython import ROOT, interpreter

from . import flash_costs, timings

SIZES = (4_000, 40_000, 400_000)
UPDATES = 40
WEAR_UPDATES = 1_000
ENDURANCE = 100_000  # erases of one block, as SPI flash is commonly rated


def ratio(ours, theirs):
    return f"{ours / theirs:.2f} × {theirs * 1000:.3g} ms".replace("e+03 ms", " s")


def counts(folder, size):
    with flash_costs.rig(folder, size) as rig:
        load = rig.load().wire_bytes / rig.size
        read, wrote = rig.read()
        writes = len(read.erased) + read.programmed + wrote
        costs = [cost for cost, _ in rig.updates(UPDATES)]
        rewrites = sum(command in ("patch", "load") for command in rig.backlog(50).commands)
        pull = rig.pull().wire_bytes / rig.size
    trips, wire = max(c.round_trips for c in costs), max(c.wire_bytes for c in costs)
    erases, seconds = [len(c.erased) for c in costs], [c.modelled_seconds for c in costs]
    yield (
        "Read, board unchanged",
        "1 round trip, ≤ 120 bytes, no write",
        f"{read.round_trips}, {read.wire_bytes} B, {writes} writes",
    )
    yield "One small update", "≤ 2 round trips, ≤ 400 bytes", f"{trips}, {wire} B"
    yield "Erases per update, mean", "", f"{mean(erases):.1f}"
    yield (
        "Modelled board time per update, mean and worst",
        "≤ 0.75 s at 40 KB",
        f"{mean(seconds):.2f} s, {max(seconds):.2f} s",
    )
    yield "50 changes made while away", "≤ 3 rewrites", str(rewrites)
    yield "Full load and pull, wire / file", "≤ 1.2 ×", f"{load:.2f} ×, {pull:.2f} ×"
    yield "Least heap", "≤ 56 KiB", f"{flash_costs.least_heap(folder, size)} KiB"


def times(folder, size):
    outside, whole = timings.board_cpu(folder, size)
    yield "Board CPU outside the target / bare loop", "≤ 1.5 ×", ratio(*outside)
    yield "Board CPU for a whole update of the owner / bare loop", "", ratio(*whole)
    spawn = timings.spawn_to_first_result(folder / "spawn", size)
    yield "Spawn to first result / empty server", "≤ 1.15 ×", ratio(*spawn)
    calls = dict(zip(("Update", "Read"), timings.calls(folder, size).values(), strict=True))
    for name, (alone, baseline, _) in calls.items():
        target = "≤ 1.5 × at 40 KB, ≤ 1.0 × at 400 KB"
        yield f"{name}, no board / baseline", target, ratio(alone, baseline)
    for name, (alone, _, with_board) in calls.items():
        yield f"{name}, simulator / no board", "≤ 2 × at 40 KB", ratio(with_board, alone)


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
    worst = f"blocks + {max(extras)}, {extras[max(extras)]} times"
    yield f"Most erases in {WEAR_UPDATES:,} updates", "≤ the file's blocks + 2", worst
    years = ENDURANCE / (max(wear.values()) / WEAR_UPDATES * 100) / 365
    yield "Modelled flash life, 100 updates a day", "", f"{years:.0f} years on {flash // 1024} KiB"


def board_lines():
    """All lines, and those that run: no blank, comment, docstring or type-checking line."""
    total = running = 0
    for path in (ROOT / "device" / "relations_store").glob("*.py"):
        lines = path.read_text("utf-8").splitlines()
        idle = set()
        for node in ast.walk(ast.parse("\n".join(lines))):
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            is_typing = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
            if is_docstring or is_typing:
                idle.update(range(node.lineno - 1, node.end_lineno))
        total += len(lines)
        running += sum(
            n not in idle and line.strip()[:1] not in ("", "#") for n, line in enumerate(lines)
        )
    return f"{running} lines of code, {total} in all"


def main():
    rows = {}
    for size in SIZES:
        for measure in (counts, flash_life, times):
            with tempfile.TemporaryDirectory() as folder:
                for name, target, figure in measure(Path(folder), size):
                    rows.setdefault((name, target), []).append(figure)
    print("| Measure | Target |", " | ".join(f"{size // 1000} KB" for size in SIZES), "|")
    print("|---" * (2 + len(SIZES)) + "|")
    for head, figures in rows.items():
        print("|", " | ".join([*head, *figures]), "|")
    print(f"\nBoard code: {board_lines()}. The target is about 600.")
    code = "import sys; print('%d.%d.%d' % sys.implementation.version[:3])"
    micropython = subprocess.check_output([interpreter(), "-c", code], text=True).strip()
    print(
        f"Machine: {platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"CPython {platform.python_version()}, MicroPython {micropython}."
    )


main()
