"""Times, as medians of interleaved runs. Each function returns (ours, what it is held against)."""

import json
import subprocess
import sys
from contextlib import AsyncExitStack, contextmanager
from datetime import date
from pathlib import Path
from statistics import median
from time import perf_counter

import anyio
from mcp import Client, StdioServerParameters

from relations_mcp.board.patch import patch_between
from relations_mcp.model.store import Version
from tests.support.home import SCRIPTS, Home, canonical, text_of
from tests.support.micropython import interpreter, run_script
from tests.support.stores import item, sample_store

BASELINE = str(Path(__file__).with_name("baseline_server.py"))
CALLS = 41
SPAWNS = 11
FIRST_READS = 5
BRIEF = "4000"
MESSAGE = "週末におばあちゃんとコーヒーを飲んだよ。雨だったけど散歩もした"


def shown(ours, theirs):
    time = f"{ours:.2f} s" if ours > 0.5 else f"{ours * 1000:.1f} ms"
    return f"{time} ({ours / theirs:.2f} ×)"


def bridge(folder, size, **env):
    home = Home(folder)
    home.write(sample_store(size))
    return StdioServerParameters(command=str(SCRIPTS / "relations-mcp"), env=home.env | env)


def household(folder, size):
    """Three characters of that size, each with a ledger, a profile, a pin and a plan."""
    for character in ("petit", "mofu", "kuro"):
        home = Home(folder, character)
        home.write(sample_store(size))
        for version in range(2):
            home.update(
                profile=[f"topic {number}: {item(number + version)}" for number in range(20)]
            )
        home.update(pinned=[f"{character}の約束"], important=[f"歯医者 (on {date.today()})"])
    return Home(folder)


def reminders(folder, size):
    """Seconds for a conversation's first message, for a later one, and for a brief."""

    async def run(client):
        runs = []
        for number in range(CALLS):
            message = {"message": MESSAGE, "conversation": str(number)}
            runs.append([])
            for arguments in (message, message, {"brief": True, "budget": int(BRIEF)}):
                start = perf_counter()
                result = await client.call_tool("get_relations", arguments)
                runs[-1].append(perf_counter() - start)
                assert ("★" in text_of(result)) == (len(runs[-1]) != 2)
        return tuple(map(median, zip(*runs, strict=True)))

    return household(folder, size).session(run, over_stdio=True)


def baseline(*arguments):
    return StdioServerParameters(command=sys.executable, args=[BASELINE, *map(str, arguments)])


@contextmanager
def simulated_port(folder, *flags):
    command = [SCRIPTS / "relations", "sim", "--flash", folder, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def first_cut_read(folder, size):
    """A waking read is its server's first, which also has patterns to compile."""
    plain = folder / "baseline.json"
    servers = [bridge(folder, size), baseline(plain)]
    plain.write_bytes(canonical(sample_store(size)))

    async def seconds(server):
        async with Client(server) as client:
            await client.list_tools()
            start = perf_counter()
            text_of(await client.call_tool("get_relations", {"budget": 4_000}))
            return perf_counter() - start

    runs = [[anyio.run(seconds, server) for server in servers] for _ in range(FIRST_READS + 1)]
    return tuple(map(median, zip(*runs[1:], strict=True)))


def spawn_to_first_result(folder, size):
    """Seconds without a brief, with one, with one in a household, and of an empty server."""
    household(folder / "household", size)
    in_a_household = Home(folder / "household").env | {"RELATIONS_BRIEF": BRIEF}
    servers = [
        bridge(folder / "plain", size),
        bridge(folder / "with a brief", size, RELATIONS_BRIEF=BRIEF),
        StdioServerParameters(command=str(SCRIPTS / "relations-mcp"), env=in_a_household),
        baseline(),
    ]

    async def seconds(server):
        start = perf_counter()
        async with Client(server) as client:
            text_of(await client.call_tool("get_relations"))
            return perf_counter() - start

    runs = [[anyio.run(seconds, server) for server in servers] for _ in range(SPAWNS + 1)]
    return tuple(map(median, zip(*runs[1:], strict=True)))


def one_round(number):
    """A server keeps its comparisons of unchanged entries, so each cut read follows a change."""
    added = {"target_id": "owner", "likes": [item(10**6 + number)]}
    corrected = {"target_id": "owner", "remove": added["likes"], "likes": [item(10**7 + number)]}
    return {
        "An update that adds an item": ("update_relation", added),
        "Any other update": ("update_relation", {"target_id": "owner", "feeling": item(number)}),
        "A read": ("get_relations", {}),
        "A read cut to 4,000": ("get_relations", {"budget": 4_000}),
        "That read again": ("get_relations", {"budget": 4_000}),
        "An update that corrects an item": ("update_relation", corrected),
        "A brief cut to 4,000": ("get_relations", {"budget": 4_000, "brief": True}),
    }


def calls(folder, size):
    """Seconds by call, then by server: with no board, the baseline, and with the simulator."""
    plain = folder / "baseline.json"
    plain.write_bytes(canonical(sample_store(size)))

    async def run(servers):
        times = {name: [[] for _ in servers] for name in one_round(0)}
        async with AsyncExitStack() as stack:
            clients = [await stack.enter_async_context(Client(server)) for server in servers]
            for number in range(CALLS):
                for name, (tool, arguments) in one_round(number).items():
                    for client, taken in zip(clients, times[name], strict=True):
                        start = perf_counter()
                        result = await client.call_tool(tool, arguments)
                        taken.append(perf_counter() - start)
                        assert "The board" not in text_of(result)
        return {name: [median(taken) for taken in lists] for name, lists in times.items()}

    with simulated_port(folder / "flash") as port:
        with_board = bridge(folder / "with board", size, RELATIONS_PORT=port)
        sync = [SCRIPTS / "relations", "sync"]
        subprocess.run(sync, env=with_board.env, check=True, stdout=subprocess.DEVNULL)
        return anyio.run(run, [bridge(folder / "alone", size), baseline(plain), with_board])


def board_cpu(folder, size):
    """For what lies outside the target: a store's time, less that of the target alone in a file.
    Then for a whole update of the owner."""
    store = sample_store(size)
    entries = list(store.items())
    edited = {"edited": {"likes": [item(number) for number in range(4)]}}
    cases = [
        (dict([*entries[:3], *edited.items(), *entries[3:]]), "edited"),
        (edited, "edited"),
        (store, "owner"),
    ]
    plans = []
    for old, target in cases:
        entry = old[target] | {"likes": [*old[target]["likes"], "雨"], "updated_at": "now"}
        before, after = Version.of(old), Version.of(old | {target: entry})
        plans.append([before.data.decode(), patch_between(before, after, before.revision).decode()])
    (folder / "plans.json").write_bytes(canonical(plans))
    runs = json.loads(run_script("cpu.py", folder / "plans.json", 201, build=interpreter))
    outside = [[a - b for a, b in zip(run[0], run[1], strict=True)] for run in runs]
    return [
        tuple(median(column) / 1e6 for column in zip(*pairs, strict=True))
        for pairs in (outside, [run[2] for run in runs])
    ]
