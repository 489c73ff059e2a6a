"""The largest jobs, each in a process of its own, for their time and peak memory."""

import subprocess
import sys
from time import perf_counter

from tests.support.home import Home
from tests.support.stores import item, sample_store

from .long_history import write_history

MEASURED = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
kibibytes = usage.ru_maxrss // (1024 if sys.platform == "darwin" else 1)
print(os.waitstatus_to_exitcode(status), kibibytes)
"""


def measured(home, *words, status=0):
    """Seconds and megabytes. A small process starts it, as a child inherits its parent's peak."""
    command = [sys.executable, "-c", MEASURED, sys.executable, "-m", "relations_mcp.cli", *words]
    start = perf_counter()
    code, kibibytes = map(int, subprocess.check_output(command, env=home.process_env).split())
    assert code == status
    return perf_counter() - start, kibibytes * 1024 / 1e6


def forget_after_many_changes(folder, count, *flags):
    home, store = Home(folder), sample_store(400_000)
    home.write(store)

    def stores(owner):
        for change in range(1, count + 1):
            owner = owner | {"likes": [*owner["likes"][1:], item(10**6 + change)]}
            yield store | {"owner": owner}

    write_history(home, stores(store["owner"]))
    return measured(home, "forget", "owner", "--yes", *flags)


def undo_a_bulk_edit(folder, count):
    home = Home(folder)
    for notes in ("before", "after"):
        home.write({f"target {number}": {"notes": notes} for number in range(count)})
        home.read()
    start = perf_counter()
    home.relations.undo(None)
    return perf_counter() - start


def refuse_nested_lists(folder, unit):
    home = Home(folder)
    home.write(b'{"a": [' + unit * (8_000_000 // len(unit)) + b"0]}")
    return measured(home, "show", status=1)


def rows(folder):
    seconds, megabytes = forget_after_many_changes(folder / "forget", 11_000)
    figure = f"{megabytes:.0f} MB, {seconds:.1f} s"
    yield "Forget after 11,000 changes of a 400 KB store", "150 MB", figure
    seconds, megabytes = forget_after_many_changes(
        folder / "item", 11_000, "--item", item(10**6 + 5_000)
    )
    yield "Erase one item from that history", "150 MB", f"{megabytes:.0f} MB, {seconds:.1f} s"
    times = [undo_a_bulk_edit(folder / str(count), count) for count in (1_250, 2_500, 5_000)]
    figure = ", ".join(f"{seconds:.2f} s" for seconds in times)
    yield "Undo an edit of 1,250, 2,500 and 5,000 targets", "Linear", figure
    units = (b"[],", b"[[]],", b"[" * 13 + b"]" * 13 + b",", b'[""],', b'{"":{}},')
    costs = [refuse_nested_lists(folder / f"lists {n}", unit) for n, unit in enumerate(units)]
    seconds, megabytes = map(max, zip(*costs, strict=True))
    yield "Refuse 8 MB of nested lists", "2 s, 200 MB", f"{seconds:.1f} s, {megabytes:.0f} MB"
