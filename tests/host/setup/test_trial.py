"""The end of `relations setup`, which starts each entry."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from relations_mcp.model.errors import RelationsError
from relations_mcp.setup.trial import instructions_of


def test_it_says_what_each_wakes_up_with_and_changes_no_memory(house):
    house.petit.update(pinned=["そばアレルギー"])
    house.sora.write(b"{broken")
    before = house.shell.snapshot()
    done = house.setup(status=1)
    assert "そばアレルギー" in done.stdout.partition("ぷち will wake up with this")[2]
    assert str(house.sora.copy) in done.stderr.partition("そら will wake up with this")[2]
    after = house.shell.snapshot()
    assert all(after[path] == was for path, was in before.items() if path.parent.name == "data")


def test_the_preview_has_the_day_of_the_homes_time_zone(house):
    zone = "Pacific/Kiritimati" if datetime.now(UTC).hour > 10 else "Etc/GMT+12"  # another day
    house.shell.env["TZ"] = zone
    house.petit.update(likes=["雨"])
    shown = house.setup("--character", "petit").stdout.partition("will wake up with this")[2]
    assert str(datetime.now(ZoneInfo(zone)).date()) in shown


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"command": "/gone/relations-mcp"}, "No such file"),
        ({"command": "sh", "args": ["-c", "echo PATH is $PATH >&2"]}, "PATH is /usr/bin:/bin$"),
    ],
)
def test_a_server_that_does_not_start_is_named_with_its_last_words(entry, cause):
    with pytest.raises(RelationsError, match=f"{entry['command']} did not start.*{cause}"):
        instructions_of(entry, {})
