"""The largest jobs, each in a process of its own, for their time and peak memory."""

import subprocess
import sys
from statistics import median
from time import perf_counter

import anyio
from mcp import Client, StdioServerParameters

from tests.support.home import SCRIPTS, Home, text_of
from tests.support.stores import item, sample_store

from .long_history import write_history
from .timings import MESSAGE, one_round

MEASURED = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
kibibytes = usage.ru_maxrss // (1024 if sys.platform == "darwin" else 1)
print(os.waitstatus_to_exitcode(status), kibibytes)
"""
# Runs the server, and notes its peak. Linux counts this one from the start of the program.
PEAK = """
import runpy, sys
from pathlib import Path
peak, sys.argv = Path(sys.argv[1]), sys.argv[2:]
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
finally:
    status = Path("/proc/self/status").read_text()
    peak.write_text(status.partition("VmHWM:")[2].split()[0])
"""
OTHER_CALLS = [
    ("get_relations", {"query": "雨の日に楽しみにしていることは何？"}),
    ("get_relations", {"message": MESSAGE, "conversation": "one"}),
    ("get_relations", {"message": MESSAGE, "conversation": "one"}),
    ("get_relation_history", {}),
    ("undo_relation_change", {}),
]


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


def a_new_feeling(owner, change):
    return {"feeling": item(10**6 + change)}


def a_like_swapped_and_a_closeness(owner, change):
    return {"likes": [*owner["likes"][1:], item(10**6 + change)], "closeness": change % 100 / 100}


def history_of_the_owner(folder, count, change_of):
    """Seconds for the whole command, and for one that finds nothing to do."""
    home, store = Home(folder), sample_store(40_000)
    home.write(store)

    def stores(owner):
        for change in range(1, count + 1):
            owner = owner | change_of(owner, change)
            yield store | {"owner": owner}

    write_history(home, stores(store["owner"]))
    runs = [(measured(home, "history", "owner"), measured(home, "--version")) for _ in range(3)]
    return tuple(median(seconds for seconds, _ in column) for column in zip(*runs, strict=True))


def peak_of_a_server(folder, size):
    """Megabytes, after a brief on waking and each kind of call."""
    home = Home(folder)
    home.write(sample_store(size))
    peak = folder / "peak"
    command = ["-c", PEAK, str(peak), str(SCRIPTS / "relations-mcp")]
    env = home.env | {"RELATIONS_BRIEF": "4000"}
    server = StdioServerParameters(command=sys.executable, args=command, env=env)

    async def run():
        async with Client(server) as client:
            for tool, arguments in [*one_round(0).values(), *OTHER_CALLS, *one_round(1).values()]:
                text_of(await client.call_tool(tool, arguments))

    anyio.run(run)
    return int(peak.read_text()) * 1024 / 1e6


def undo_a_bulk_edit(folder, count):
    home = Home(folder)
    for notes in ("before", "after"):
        home.write({f"target {number}": {"notes": notes} for number in range(count)})
        home.read()
    start = perf_counter()
    home.relations.undo(1)
    return perf_counter() - start


def refuse_nested_lists(folder, unit):
    home = Home(folder)
    home.write(b'{"a": [' + unit * (8_000_000 // len(unit)) + b"0]}")
    return measured(home, "show", status=1)


def large_rows(folder):
    megabytes = peak_of_a_server(folder / "server", 3_700_000)
    yield "A server's peak memory with a 3.7 MB store", "250 MB", f"{megabytes:.0f} MB"
    changes = {"one field": a_new_feeling, "two fields": a_like_swapped_and_a_closeness}
    for name, change_of in changes.items():
        whole, idle = history_of_the_owner(folder / name, 9_900, change_of)
        figure = f"{whole:.2f} s, of which {idle:.2f} s to start"
        yield f"`history owner` at 9,900 changes of {name}", "1 s", figure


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
