"""One owner, whoever runs with or without OWNER_ID."""

import shutil

import pytest

from tests.support.home import Home

AKI = {"OWNER_ID": "aki", "OWNER_NAME": "あきさん"}


def without_owner(home):
    for name in AKI:
        home.env.pop(name, None)


def description(home):
    listed = home.session(lambda client: client.list_tools())
    return next(tool.description for tool in listed.tools if tool.name == "update_relation")


@pytest.mark.parametrize("first", ["server", "shell"])
def test_a_server_without_the_settings_keeps_the_owner_that_the_memory_has(home, first):
    home.env |= AKI
    if first == "server":
        home.call("update_relation", target_id="owner", likes=["雨"])
    else:
        home.cli("update", "owner", "--like", "雨")
    without_owner(home)
    assert "あきさん ('aki')" in description(home)
    home.call("update_relation", target_id="owner", likes=["雪"])
    home.cli("update", "owner", "--like", "風")
    assert {target: entry["likes"] for target, entry in home.store.items()} == {
        "aki": ["雨", "雪", "風"]
    }
    assert "the owner's name" in home.cli("update", "あき", "--like", "海").stderr


def test_claudes_settings_change_the_owner_and_a_shells_do_not(home):
    home.env |= AKI
    home.update(likes=["雨"])
    home.env |= {"OWNER_ID": "yui", "OWNER_NAME": "ゆい"}
    home.cli("show")
    without_owner(home)
    assert home.relations.owner == ("aki", "あきさん")
    home.env["OWNER_ID"] = "yui"
    home.read()
    without_owner(home)
    assert home.relations.owner == ("yui", "")


def test_asking_who_the_owner_is_makes_nothing(home):
    assert "the human owner ('owner')" in description(home)
    assert not home.folder.exists()


def test_the_first_read_after_moving_by_board_alone_says_what_stayed_behind(home, wire):
    assert not home.update(likes=["雨"])
    shutil.rmtree(home.folder)
    assert "without its history" in home.sync()
    assert "relations backup" in home.read()
    assert home.read() == home.sync() == ""


def test_the_old_folder_can_still_be_copied_over_the_new_one(home, wire):
    home.update(likes=["雨"])
    new = Home(home.folder.with_name("new"))
    new.plug(wire)
    new.update(likes=["雪"])
    shutil.copytree(home.copy.parent, new.copy.parent, dirs_exist_ok=True)
    new.read()
    assert new.likes == ["雨", "雪"]
    assert sorted(event["source"] for event in new.history("owner", "likes")) == ["Claude", "board"]


def test_a_new_computer_takes_the_owner_from_the_board_and_leaves_it_there(home, simulator):
    home.env |= AKI | {"RELATIONS_PORT": simulator.port}
    home.update(likes=["雨"])
    for number, words in enumerate([[], ["sync"], ["install", "--yes"]]):
        new = Home(home.folder.with_name(f"new {number}"))
        new.env["RELATIONS_PORT"] = simulator.port
        if words:
            shown = new.cli(*words).stdout
            assert "('aki')" in description(new)
        new.call("update_relation", target_id="owner", likes=[str(number)])
        assert list(new.store) == ["aki"] and "('aki')" in description(new)
    assert (
        "-e OWNER_ID=aki" in shown
        and "aki" in (simulator.board.flash / "relations.owner").read_text()
    )
