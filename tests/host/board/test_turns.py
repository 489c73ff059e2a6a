"""Who gets the port and the character's lock, and for how long. tests/bench/turns.py has times."""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from filelock import FileLock

from relations_mcp.board import turns
from relations_mcp.board.policy import SHARE_SECONDS
from relations_mcp.storage import queueing
from relations_mcp.storage.queueing import Queue
from relations_mcp.storage.snapshot import last_state
from tests.support.home import Home
from tests.support.stores import item, sample_store

LARGE = 200_000
GOES_ON = "The next call goes on"
TAKE_THE_TURN = """
import sys
from relations_mcp.board.turns import turn_at
with turn_at(sys.argv[1]):
    print(flush=True)
    sys.stdin.read()
"""


def wait_until(condition):
    give_up_at = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up_at
        time.sleep(0.005)


@contextmanager
def holding_the_lock(home):
    with home.files.locked():
        yield home.files.queue


@pytest.fixture
def port(tmp_path):
    return str(tmp_path / "port")


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as pool:
        yield pool


def turn_taker(port):
    command = [sys.executable, "-c", TAKE_THE_TURN, port]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


@pytest.mark.parametrize("wanted", ["the port", "the character's lock"])
def test_first_come_first_served(home, port, pool, wanted):
    served = []

    def hold():
        return turns.turn_at(port) if wanted == "the port" else holding_the_lock(home)

    def queue_up(number):
        with hold():
            served.append(number)

    with hold() as queue:
        for number in range(6):
            pool.submit(queue_up, number)
            wait_until(lambda number=number: queue.length() > number)
    queue_up("the holder again")
    assert served == [*range(6), "the holder again"]
    assert not list(home.folder.rglob("*.queue"))


def test_a_holder_and_a_waiter_that_die_let_go(port, monkeypatch):
    with turns.turn_at(port) as queue:
        pass
    with turn_taker(port) as holder:
        holder.stdout.readline()
        with turn_taker(port) as waiter:
            wait_until(queue.length)
            waiter.kill()
        holder.kill()
    monkeypatch.setattr(queueing, "ABANDONED_SECONDS", 0.05)
    assert queue.length() == 1
    with turns.turn_at(port):
        assert queue.length() == 0


def test_the_lock_works_where_the_queue_cannot_be_written(tmp_path):
    (tmp_path / "queue").touch()
    queue = Queue(tmp_path / "queue")
    ours = FileLock(tmp_path / "lock")
    with FileLock(tmp_path / "lock") as theirs:
        assert not queue.acquire(ours, is_out_of_time=lambda: True)
        assert queue.acquire(ours, is_out_of_time=lambda: theirs.release())
    ours.release()


def test_a_call_that_gets_no_turn_saves_in_time_and_keeps_its_place(home, wire, clock, pool):
    home.update(likes=["雨"])
    served = []

    def newcomer():
        with turns.turn_at(wire.name):
            served.append("the newcomer")

    with turns.turn_at(wire.name) as queue:
        call = pool.submit(home.update, likes=["雪"])
        wait_until(queue.length)
        clock.seconds += 9
        assert "Another call is still using" in call.result(10) and home.likes == ["雨", "雪"]
        later = pool.submit(newcomer)
        wait_until(queue.length)
        wire.during(b"=info", lambda: served.append("the next call"))
        call = pool.submit(home.read)
        wait_until(lambda: queue.length() == 2)
    later.result()
    assert call.result() == "" and served == ["the next call", "the newcomer"]
    assert wire.board.file.read_bytes() == home.copy.read_bytes()
    assert not last_state(home.relations.settings).waiting_since


@pytest.mark.parametrize("way", ["to the board", "from the board"])
def test_a_long_transfer_gives_way_to_a_waiter_and_loses_nothing(home, wire, clock, pool, way):
    home.write(sample_store(LARGE))
    caller = home
    if way == "from the board":
        home.sync()
        caller = Home(home.folder / "second")
        caller.plug(wire)
    with turns.turn_at(wire.name) as queue:
        pass

    def wait_for_a_turn():
        with turns.turn_at(wire.name):
            pass

    wire.during(b" 5+", lambda: (pool.submit(wait_for_a_turn), wait_until(queue.length)))
    clock.seconds = 0
    assert GOES_ON in caller.read() and SHARE_SECONDS - 1 < clock.seconds < SHARE_SECONDS + 0.1
    assert not last_state(caller.relations.settings).waiting_since  # it has had its share
    while GOES_ON in caller.read():
        pass
    assert wire.board.file.read_bytes() == caller.copy.read_bytes()
    assert caller.traffic.wire_bytes < 1.2 * LARGE


def test_calls_behind_the_lock_are_left_time_to_save(home, wire, clock, pool):
    home.write(sample_store(LARGE))
    ends = []

    def update(number):
        notice = home.update("self", likes=[f"呼び出し {number}"])
        ends.append(clock.seconds)
        return notice

    def queue_up():
        behind.extend(pool.submit(update, number) for number in range(6))
        wait_until(lambda: home.files.queue.length() == 6)

    behind = []
    wire.during(b" 5+", queue_up)
    assert GOES_ON in home.read()
    notices = [call.result() for call in behind]
    assert sum("no time left" in notice for notice in notices) == 5  # the last has a go
    assert sorted(ends)[4] < 8.5 and max(ends) < 10
    assert sum(like.startswith("呼び出し") for like in home.store["self"]["likes"]) == 6


@pytest.mark.parametrize("command", ["sync", "status"])
def test_a_command_that_waits_for_the_port_lets_a_call_save(home, wire, clock, pool, command):
    home.update(likes=["雨"])
    with turns.turn_at(wire.name) as queue:
        patient = pool.submit(getattr(home.relations, command))
        wait_until(queue.length)
        call = pool.submit(home.update, likes=["雪"])
        wait_until(home.files.queue.length)
        clock.seconds += 9
        assert "sent later" in call.result(10) and home.likes == ["雨", "雪"]
        assert "Another call is still using" in str(patient.result())


def test_sync_takes_its_turn_however_long_it_has_waited_for_the_lock(home, wire, clock, pool):
    home.write(sample_store(40_000))
    with holding_the_lock(home) as queue:
        sync = pool.submit(home.relations.sync)
        wait_until(queue.length)
        clock.seconds += 9
        call = pool.submit(Home(home.folder).update, likes=["雪"])
        wait_until(lambda: queue.length() == 2)
    assert not sync.result().trouble and call.result() == ""


def test_progress_never_runs_backwards(home, wire):
    home.write(sample_store(LARGE))
    notices = [home.read()]
    home.write(home.store | {"new": {"likes": [item(10**6 + number) for number in range(5000)]}})
    while GOES_ON in notices[-1]:
        notices.append(home.read())
    figures = [int(figure) for figure in re.findall(r"(\d+)%", "".join(notices))]
    assert len(figures) > 1 and figures == sorted(figures)
    assert any("newer changes remain" in notice for notice in notices)
    assert wire.board.file.read_bytes() == home.copy.read_bytes()
    wire.board.file.unlink()
    assert "%" in home.read()  # the next transfer counts from nothing again
