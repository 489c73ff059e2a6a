"""A home that an earlier release has set up."""

import pytest

from tests.support.petit_home import ORIGINAL, put

pytestmark = pytest.mark.usefixtures("no_trial")


def set_brief(house, character, size):
    servers = house.servers(character)
    servers["relations"]["env"]["RELATIONS_BRIEF"] = size
    put(house.servers_path(character), {"mcpServers": servers})


def test_only_setups_own_brief_grows_and_all_can_be_taken_back(house, last_release):
    chosen_before = ORIGINAL | {"env": {"RELATIONS_BRIEF": "1500"}}
    put(house.servers_path("sora"), {"mcpServers": {"feelings": chosen_before}})
    house.add("mugi", "むぎ")
    put(house.folder / "characters/petit/state/.heartbeat-session-id", "an id")
    put(house.settings, {"model": "opus"})
    before = house.contents()
    last_release(house.shell, "setup --yes")
    assert house.variables()["RELATIONS_BRIEF"] == "2000"
    set_brief(house, "mugi", "3000")

    assert "--new-conversations" in house.setup().stdout
    sizes = [house.variables(name)["RELATIONS_BRIEF"] for name in ("petit", "sora", "mugi")]
    assert sizes == ["4000", "1500", "3000"] and not house.problems()
    set_brief(house, "petit", "2000")
    assert "nothing to change" in house.setup().stdout
    house.setup("--remove")
    assert house.contents() == before
