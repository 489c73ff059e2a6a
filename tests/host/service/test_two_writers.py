"""`replace` while someone else writes too."""

import pytest

from relations_mcp.board.policy import BoardPolicy
from relations_mcp.model.update import Update
from relations_mcp.service.reader import Reader
from relations_mcp.service.relations import Relations
from relations_mcp.settings import Settings
from tests.support.home import text_of

OLD = [f"old fact number {number}" for number in range(200)]


class Claude:
    """One server, from its start."""

    def __init__(self, client):
        self._client = client

    async def call(self, tool, **arguments):
        return text_of(await self._client.call_tool(tool, arguments))

    async def read(self, **arguments):
        return await self.call("get_relations", **arguments)

    async def update(self, **arguments):
        return await self.call("update_relation", target_id="owner", **arguments)

    async def tidy(self):
        return await self.update(likes=["tidy"], replace=True)


def converse(home, talk):
    return home.session(lambda client: talk(Claude(client)))


def by_server(home):
    home.update(likes=["news"])


def by_cli(home):
    home.cli("update", "owner", "--like", "news")


def by_hand(home):
    store = home.store
    store["owner"]["likes"].append("news")
    home.write(store)


@pytest.fixture(autouse=True)
def old_likes(home):
    home.update(likes=OLD)


@pytest.mark.parametrize("add", [by_server, by_cli, by_hand])
def test_an_item_added_since_the_read_is_kept_and_named(home, add):
    async def talk(claude):
        await claude.read()
        add(home)
        await claude.update(likes=["my own"])
        return await claude.tidy()

    reply = converse(home, talk)
    assert "another writer" in reply and "'news'" in reply and "201 items went" in reply
    assert home.likes == ["tidy", "news"]


@pytest.mark.parametrize(
    ("read", "is_kept"),
    [
        ({}, False),
        ({"budget": 1_000}, False),
        ({"query": "news"}, False),
        ({"brief": True}, False),
        ({"query": "old"}, True),
        ({"target_id": "self"}, True),
        ({"budget": 1_000, "offset": 100}, True),
    ],
)
def test_only_a_read_that_shows_the_item_counts(home, read, is_kept):
    home.update("self", likes=["news"])

    async def talk(claude):
        await claude.read()
        by_cli(home)
        await claude.read(**read)
        await claude.tidy()

    converse(home, talk)
    assert ("news" in home.likes) == is_kept and OLD[0] not in home.likes


@pytest.mark.parametrize("in_one_call", [False, True])
def test_an_unread_item_stays_so_through_a_merge(home, in_one_call):
    home.update("hana", likes=["old"])

    async def talk(claude):
        await claude.read()
        home.update("hana", likes=["news"])
        if not in_one_call:
            await claude.update(merge_from="hana")
        await claude.update(likes=["tidy"], replace=True, merge_from="hana")

    converse(home, talk)
    assert home.likes == ["tidy", "news"]


def test_what_its_own_undo_brings_back_is_known(home):
    async def talk(claude):
        await claude.read()
        await claude.tidy()
        await claude.call("undo_relation_change")
        await claude.tidy()

    converse(home, talk)
    assert home.likes == ["tidy"]


def test_an_item_that_a_program_on_the_board_added_is_kept(home, wire):
    home.sync()
    reader = Reader()
    settings = Settings.from_environment(home.env)
    relations = Relations(settings, "Claude", BoardPolicy(), lambda *_: wire, reader)
    relations.update(Update("owner", likes=["tidy"], remove=OLD))
    wire.board.store.update("owner", likes=["news"])
    relations.update(Update("owner", likes=["tidy"], replace=True))
    assert home.likes == ["tidy", "news"]


@pytest.mark.parametrize("brief", [False, True])
def test_the_same_words_about_someone_else_show_nothing_of_this_one(home, brief):
    home.update("taro", pinned=["rain"])

    async def talk(claude):
        await claude.read()
        home.update(likes=["rain"])
        home.update(likes=[f"{'a long later thing ' * 5}{number}" for number in range(12)])
        assert (await claude.read(budget=1_000, brief=brief)).count("rain") == 1
        await claude.tidy()

    converse(home, talk)
    assert "rain" in home.likes


def test_another_writers_renaming_makes_nothing_unread_and_nothing_read(home):
    async def talk(claude):
        await claude.read()
        by_server(home)
        await claude.update(closeness=0.5)
        home.update("sakura", merge_from="owner")
        await claude.tidy()

    converse(home, talk)
    assert home.store["sakura"]["likes"] == ["tidy", "news"]
