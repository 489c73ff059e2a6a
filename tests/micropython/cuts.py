"""Breaks a write off at every possible point, and checks the store after the reboot.

Usage: cuts.py power|ctrl-c|memory littlefs|fat patch|load|first-load|claim. Prints the counts.
"""

import builtins
import json
import sys
from hashlib import sha256

import vfs
from relations_store import Store, flash, framing
from relations_store.server import Server

FAULT, FILE_SYSTEM, REQUEST = sys.argv[1:]
Format = vfs.VfsLfs2 if FILE_SYSTEM == "littlefs" else vfs.VfsFat
BLOCK = 4096 if FILE_SYSTEM == "littlefs" else 512


class Chip:
    """Records its writes, so that any prefix of them can be replayed."""

    def __init__(self, memory):
        self.memory = bytearray(memory)
        self.writes = []

    def readblocks(self, block, buffer, offset=0):
        start = block * BLOCK + offset
        buffer[:] = self.memory[start : start + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        for at in range(0, len(buffer), BLOCK):
            self.put(block * BLOCK + offset + at, bytes(buffer[at : at + BLOCK]))

    def put(self, start, data):
        self.memory[start : start + len(data)] = data
        self.writes.append((start, data))

    def ioctl(self, request, block):
        if request == 6:
            self.put(block * BLOCK, b"\xff" * BLOCK)
        return {4: len(self.memory) // BLOCK, 5: BLOCK}.get(request, 0)


class Board:
    def __init__(self, memory):
        self.chip = Chip(memory)
        try:
            vfs.umount("/flash")
        except OSError:
            pass
        vfs.mount(Format(self.chip), "/flash")
        self.store = Store("/flash")
        self.answers = []
        self.server = Server(self.store, self.answers.append)
        self.requests = 0

    def request(self, frames):
        """The mark of the last answer. It stops at an error, as a host does."""
        self.requests += 1
        for index, data in enumerate(frames):
            mark = framing.END if index == len(frames) - 1 else framing.MORE
            frame = framing.encode(framing.REQUEST, b"%06x" % self.requests, index, mark, data)
            self.server.answer(frame[:-1])
            mark = framing.decode(framing.REPLY, self.answers[-1][:-1])[2]
            if mark == framing.ERROR:
                break
        return mark

    def state(self):
        data = flash.read(self.store.path)
        assert self.store.revision() == revision(data)
        return data, self.store.identity()[1]


def revision(data):
    return flash.revision_of(sha256(data))


def content(count):
    items = ",\n".join('      "雨の日の散歩 %d"' % number for number in range(count))
    return ('{\n  "owner": {\n    "likes": [\n%s\n    ]\n  }\n}' % items).encode()


def load(old, new):
    header = b"load " + revision(old) + b" " + revision(new) + b" %d" % len(new)
    return [header] + [new[at : at + 60] for at in range(0, len(new), 60)]


def plan(old, count):
    """The frames of the request, and the state that it leads to."""
    new = content(count + 1)
    if REQUEST == "claim":
        return [b'claim "c%d"' % count], (old[0], b"c%d" % count)
    if REQUEST == "patch":
        edit = (' at "owner" add "likes" "雨の日の散歩 %d"' % count).encode()
        return [b"patch " + revision(old[0]) + b" " + revision(new) + edit], (new, old[1])
    return load(old[0], new), (new, old[1])


def check_reboot(memory, old, new, frames, outcomes):
    board = Board(memory)
    state = board.state()
    assert state in (old, new), state
    outcomes["new" if state == new else "old"] += 1
    if state == old:
        assert board.request(frames) == framing.END
    assert board.state() == new


def cut_power(memory, old, new, frames, outcomes):
    board = Board(memory)
    send = board.answers.append
    acknowledged_at = []
    board.server = Server(
        board.store, lambda line: (acknowledged_at.append(len(board.chip.writes)), send(line))
    )
    assert board.request(frames) == framing.END
    writes = board.chip.writes
    assert acknowledged_at[-1] == len(writes)
    replay = Chip(memory)
    for start, data in writes:
        check_reboot(replay.memory, old, new, frames, outcomes)
        if FILE_SYSTEM == "littlefs":  # FAT relies on whole sectors
            for part in (1, len(data) // 2, len(data) - 1):
                torn = Chip(replay.memory)
                torn.put(start, data[:part])
                check_reboot(torn.memory, old, new, frames, outcomes)
        outcomes["erases"] += len(data) == 4096
        replay.put(start, data)
    assert Board(replay.memory).state() == new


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


def interrupt(memory, old, new, frames, outcomes):
    for count in range(1, 10000):
        board = Board(memory)
        tripwire.left = count
        try:
            mark = board.request(frames)
        except KeyboardInterrupt:
            board.server.close()
            mark = None
        if tripwire.left > 0:
            tripwire.left = -1
            return
        assert board.state() in ((new,) if mark == framing.END else (old, new))
        assert board.request([b"info"]) == framing.END
        while tripwire.opened:  # as a soft reset finalises the files left open
            tripwire.opened.pop().close()
        check_reboot(board.chip.memory, old, new, frames, outcomes)


tripwire = Tripwire()
if FAULT != "power":
    builtins.open = tripwire.around(open)
    flash._rename = tripwire.around(flash._rename)

blank = Chip(b"\xff" * 65536)
Format.mkfs(blank)
board = Board(blank.memory)
board.request([b'claim "petit"'])
if REQUEST != "first-load":
    board.request(load(b"", content(150)))
outcomes = {"old": 0, "new": 0, "erases": 0, "compactions": 0}
for count in range(150, 250):
    memory, old = bytes(board.chip.memory), board.state()
    frames, new = plan(old, count)
    board.chip.writes.clear()
    assert board.request(frames) == framing.END
    after = bytes(board.chip.memory)
    # Every few writes, littlefs also compacts the directory in blocks 0 and 1.
    compacts = any(start < 8192 and len(data) == 4096 for start, data in board.chip.writes)
    if count == 150 or compacts:
        (cut_power if FAULT == "power" else interrupt)(memory, old, new, frames, outcomes)
    outcomes["compactions"] += compacts
    if compacts or (FAULT, FILE_SYSTEM) != ("power", "littlefs") or REQUEST == "first-load":
        break
    board = Board(after)
print(json.dumps(outcomes))
