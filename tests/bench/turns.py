"""Calls that want one board at once: real servers, and a simulator at a board's modelled pace.

It mostly sleeps. `python -m tests.bench.turns` prints its rows alone.
"""

import re
import tempfile
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

import anyio
from mcp import Client, StdioServerParameters

from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_sim.ports import running
from tests.support.home import SCRIPTS, Home, text_of
from tests.support.stores import sample_store

from .timings import simulated_port

SIZE = 200_000
NAMES = ("petit", "sora", "mofu")
WRITING_SECONDS = 45
GIVE_UP_SECONDS = 60  # after that, for the last changes to reach the board


@dataclass
class Call:
    item: str
    start: float
    seconds: float
    notice: str


@dataclass
class Caller:
    name: str
    client: Client
    calls: list = field(default_factory=list)

    async def append(self):
        item = f"{self.name} の {len(self.calls)} 番目"
        start = monotonic()
        arguments = {"target_id": "self", "likes": [item]}
        reply = text_of(await self.client.call_tool("update_relation", arguments))
        notice = "\n".join(line for line in reply.splitlines()[1:] if "board" in line)
        self.calls.append(Call(item, start, monotonic() - start, notice))

    def steps_backwards(self):
        """How often a reply gave a lower percentage than one since the board was last in step."""
        count = highest = 0
        for call in self.calls:
            if not call.notice:
                highest = 0
            elif figure := re.search(r"(\d+)%", call.notice):
                count += int(figure[1]) < highest
                highest = max(highest, int(figure[1]))
        return count


def slow_board(flash):
    return simulated_port(flash, "--baud", "115200", "--slow-flash")


def filled_household(folder, size):
    homes = [Home(folder / "data", name) for name in NAMES]
    with running(folder / "flash") as simulator:
        for name, home in zip(NAMES, homes, strict=True):
            home.write(sample_store(size))
            home.env["RELATIONS_PORT"] = simulator.port
            if home is not homes[0]:
                with closing(home.relations.connect(simulator.port)) as port:
                    Board(Link(port)).for_character(name).claim(name)
            home.sync()
    return homes


async def start_server(stack, name, home, port):
    env = home.env | {"RELATIONS_PORT": port}
    server = StdioServerParameters(command=str(SCRIPTS / "relations-mcp"), env=env)
    return Caller(name, await stack.enter_async_context(Client(server)))


async def share_a_board(homes, port, flash):
    """Each appends a second after its last reply, until the items of WRITING_SECONDS have all
    arrived. Returns the callers, and how long each of those items took to reach the flash."""
    delays = {}
    async with AsyncExitStack() as stack:
        callers = [
            await start_server(stack, name, home, port)
            for name, home in zip(NAMES, homes, strict=True)
        ]
        writing_ends = monotonic() + WRITING_SECONDS

        def on_their_way():
            calls = [call for caller in callers for call in caller.calls]
            return [call for call in calls if call.start < writing_ends and call.item not in delays]

        async def keep_appending(caller):
            while True:
                await caller.append()
                await anyio.sleep(1)

        async with anyio.create_task_group() as group:
            for caller in callers:
                group.start_soon(keep_appending, caller)
            while monotonic() < writing_ends or on_their_way():
                await anyio.sleep(0.2)
                on_flash = b"".join(path.read_bytes() for path in flash.glob("relations*.json"))
                is_late = monotonic() > writing_ends + GIVE_UP_SECONDS
                for call in on_their_way():
                    if call.item.encode() in on_flash or is_late:
                        delays[call.item] = monotonic() - call.start
            group.cancel_scope.cancel()
    return callers, delays


async def overlap_during_a_fill(home, port):
    """Four servers of one character, begun two seconds apart, call until the board is filled."""

    async def append_until_filled(caller, delay):
        await anyio.sleep(delay)
        await caller.append()
        while caller.calls[-1].notice and len(caller.calls) < 10:
            await caller.append()

    async with AsyncExitStack() as stack:
        callers = [await start_server(stack, f"run {number}", home, port) for number in range(4)]
        async with anyio.create_task_group() as group:
            for number, caller in enumerate(callers):
                group.start_soon(append_until_filled, caller, 2 * number)
    assert not any(caller.calls[-1].notice for caller in callers)
    return callers


def longest_call(callers):
    return f"{max(call.seconds for caller in callers for call in caller.calls):.1f} s"


def household_rows(folder, size=SIZE):
    homes = filled_household(folder, size)
    with slow_board(folder / "flash") as port:
        callers, delays = anyio.run(share_a_board, homes, port, folder / "flash")
    title = f"Three characters of {size // 1000} KB append without rest"
    yield f"{title}: the longest call", "10 s", longest_call(callers)
    yield f"{title}: the slowest change to reach the board", "60 s", f"{max(delays.values()):.0f} s"
    shares = [
        f"{sum(not call.notice for call in caller.calls)} of {len(caller.calls)}"
        for caller in callers
    ]
    yield f"{title}: each one's calls that ended in step", "", ", ".join(shares)
    yield f"{title}: progress that ran backwards", "0", sum(map(Caller.steps_backwards, callers))


def fill_rows(folder):
    home = Home(folder / "data")
    home.write(sample_store(SIZE))
    with slow_board(folder / "flash") as port:
        callers = anyio.run(overlap_during_a_fill, home, port)
    title = f"Four servers call during a first fill of {SIZE // 1000} KB"
    yield f"{title}: the longest call", "10 s", longest_call(callers)


if __name__ == "__main__":
    for measure in (household_rows, fill_rows):
        with tempfile.TemporaryDirectory() as scratch:
            for row in measure(Path(scratch)):
                print(*row, sep=" | ", flush=True)
