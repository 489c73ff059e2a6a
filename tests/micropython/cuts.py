"""Breaks a request off at every possible point, and checks the stores after the reboot.

Usage: cuts.py power|ctrl-c|memory littlefs|fat REQUEST. Prints the counts.
"""

import builtins
import json
import os
import sys

import vfs
from relations_store import characters, flash
from relations_store.framing import END

from chip import Board, Chip, content, formatted, prefix, revision

FAULT, FILE_SYSTEM, REQUEST = sys.argv[1:]
FORMAT = vfs.VfsLfs2 if FILE_SYSTEM == "littlefs" else vfs.VfsFat
SORA = prefix(b"sora")


def state_of(board):
    state = {"characters": characters("/flash")}
    for name, store in (("", board.store), ("sora's ", board.store.sibling(SORA[4:-1].decode()))):
        data = flash.read(store.path)
        assert store.revision() == revision(data)
        state[name + "file"], state[name + "owner"] = data, store.owner()
    return state


def prepare(board):
    board.ask(b'claim "petit"')
    if not REQUEST.startswith("first-"):
        board.splice(b"", content(150))
    if REQUEST in ("sibling-splice", "remove-sibling"):
        board.ask(SORA + b'claim "sora"')
        board.ask(SORA + b'owner "sakura"')
        board.splice(b"", content(20), SORA)
    if REQUEST in ("resumed-splice", "discard"):
        board.splice(content(150), content(151), stop=2000)
        board.ask(b"info")


def plan(old, count):
    """A function that sends the request, and what it changes."""
    data, new = old["file"], content(count + 1)
    if REQUEST in ("splice", "first-splice", "resumed-splice"):
        return lambda board: board.splice(data, new), {"file": new}
    if REQUEST == "sibling-splice":
        new = content(count - 129)
        return lambda board: board.splice(old["sora's file"], new, SORA), {"sora's file": new}
    edit = (' at "owner" add "likes" "雨の日の散歩 %d"' % count).encode()
    gone = {"characters": ["petit"], "sora's file": b"", "sora's owner": b'"owner"'}
    message, changes = {
        "patch": (b"patch " + revision(data) + b" " + revision(new) + edit, {"file": new}),
        "claim": (b'claim "c%d"' % count, {"characters": ["c%d" % count]}),
        "owner": (b'owner "o%d"' % count, {"owner": b'"o%d"' % count}),
        "add-sibling": (SORA + b'claim "sora"', {"characters": ["petit", "sora"]}),
        "remove-sibling": (SORA + b'claim ""', gone),
        "discard": (b"discard", {}),
        "characters": (b"characters", {}),
        "sums": (b"sums " + revision(data) + b" 0 2000 700", {}),
        "slice": (b"slice " + revision(data) + b" 100 100", {}),
    }[REQUEST]
    return lambda board: board.ask(message), changes


def is_sound(state):
    if REQUEST == "remove-sibling" and "sora" in state["characters"]:
        # It takes several steps, and can be asked again for as long as the character is listed.
        return all(state[name] in (old[name], new[name]) for name in state)
    return state in (old, new)


def check_reboot(memory):
    board = Board(memory, FORMAT)
    state = state_of(board)
    assert is_sound(state), state
    outcomes["new" if state == new else "old"] += 1
    if state != new or old == new:
        assert send(board)[0] == END, board.answer
        outcomes["resumed"] += getattr(board, "held", 0) > 0
    assert state_of(board) == new
    assert [name for name in os.listdir("/flash") if name.split(".")[-1] not in KEPT] == []


def cut_power(memory):
    board = Board(memory, FORMAT)
    assert send(board)[0] == END
    writes = board.chip.writes
    assert board.writes_answered == len(writes)
    replay = Chip(memory, FORMAT)
    for start, data in writes:
        check_reboot(replay.memory)
        if FILE_SYSTEM == "littlefs":  # FAT relies on whole sectors
            for part in (1, len(data) // 2, len(data) - 1):
                torn = Chip(replay.memory, FORMAT)
                torn.put(start, data[:part])
                check_reboot(torn.memory)
        outcomes["erases"] += len(data) == 4096
        replay.put(start, data)
    assert state_of(Board(replay.memory, FORMAT)) == new
    check_reboot(replay.memory)


class Tripwire:
    """Raises just before or just after the nth file operation. They are C, and run whole."""

    left = -1
    opened = []

    def step(self):
        self.left -= 1
        if self.left == 0:
            raise KeyboardInterrupt if FAULT == "ctrl-c" else MemoryError

    def around(self, function):
        def call(*arguments):
            self.step()
            result = function(*arguments)
            if hasattr(result, "readinto"):
                result = WiredFile(result)
            self.step()
            return result

        return call


class WiredFile:
    def __init__(self, file):
        self.file = file
        tripwire.opened.append(file)

    def __getattr__(self, name):
        return tripwire.around(getattr(self.file, name))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.file.close()


class WiredOs:
    stat = os.stat

    def remove(path):
        tripwire.around(os.remove)(path)


def interrupt(memory):
    for count in range(1, 10000):
        board = Board(memory, FORMAT)
        tripwire.opened.clear()
        tripwire.left = count
        try:
            mark = send(board)[0]
        except KeyboardInterrupt:
            board.server.close()
            mark = None
        if tripwire.left > 0:
            tripwire.left = -1
            return
        state = state_of(board)
        assert state == new if mark == END else is_sound(state)
        assert board.ask(b"info")[0] == END
        while tripwire.opened:  # as a soft reset finalises the files left open
            tripwire.opened.pop().close()
        check_reboot(board.chip.memory)


KEPT = ("json", "id", "owner")
tripwire = Tripwire()
if FAULT != "power":
    builtins.open = tripwire.around(open)
    flash._rename = tripwire.around(flash._rename)
    flash.os = WiredOs

if (FAULT, FILE_SYSTEM) == ("power", "fat") and "sibling" in REQUEST:
    Chip.sector = 4096  # FAT itself survives a cut only while the folder's entries fit one sector
board = Board(formatted(FORMAT, 65536 if Chip.sector == 512 else 262144), FORMAT)
prepare(board)
can_be_repeated = REQUEST in ("patch", "claim", "owner", "splice", "sibling-splice")
outcomes = {"old": 0, "new": 0, "resumed": 0, "erases": 0, "compactions": 0}
for count in range(150, 250):
    memory, old = bytes(board.chip.memory), state_of(board)
    send, changes = plan(old, count)
    new = old | changes
    board.chip.writes.clear()
    assert send(board)[0] == END
    after = bytes(board.chip.memory)
    # Every few writes, littlefs also compacts the directory in blocks 0 and 1.
    compacts = any(start < 8192 and len(data) == 4096 for start, data in board.chip.writes)
    if count == 150 or compacts:
        (cut_power if FAULT == "power" else interrupt)(memory)
    outcomes["compactions"] += compacts
    if compacts or (FAULT, FILE_SYSTEM) != ("power", "littlefs") or not can_be_repeated:
        break
    board = Board(after, FORMAT)
print(json.dumps(outcomes))
