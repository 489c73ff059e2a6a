import anyio
from mcp import Client, StdioServerParameters

from tests.support.home import SCRIPTS, text_of


async def add(client, text):
    arguments = {"target_id": "owner", "likes": [text]}
    text_of(await client.call_tool("update_relation", arguments))


def check(home, simulator, expected):
    assert sorted(home.likes) == sorted(expected)
    assert home.read() == "" and simulator.board.file.read_bytes() == home.copy.read_bytes()


def test_four_bridges_with_forty_updates_each(home, simulator):
    home.env["RELATIONS_PORT"] = simulator.port
    server = StdioServerParameters(command=str(SCRIPTS / "relations-mcp"), env=home.env)

    async def bridge(name):
        async with Client(server) as client:
            for number in range(40):
                await add(client, f"{name}{number}")

    async def run():
        async with anyio.create_task_group() as group:
            for name in "abcd":
                group.start_soon(bridge, name)

    anyio.run(run)
    check(home, simulator, [f"{name}{number}" for name in "abcd" for number in range(40)])


def test_a_hundred_calls_at_once_in_one_bridge(home, simulator):
    home.env["RELATIONS_PORT"] = simulator.port

    async def use(client):
        async with anyio.create_task_group() as group:
            for number in range(100):
                group.start_soon(add, client, str(number))

    home.session(use)
    check(home, simulator, map(str, range(100)))
