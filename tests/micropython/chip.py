"""A board on a flash chip in RAM, and the host's side of its requests."""

from hashlib import sha256

import vfs
from relations_store import Store, flash, framing
from relations_store.server import Server


class Chip:
    """Records its writes, so that any prefix of them can be replayed."""

    sector = 512  # of FAT

    def __init__(self, memory, file_system):
        self.memory = bytearray(memory)
        self.block = 4096 if file_system is vfs.VfsLfs2 else self.sector
        self.writes = []

    def readblocks(self, block, buffer, offset=0):
        start = block * self.block + offset
        buffer[:] = memoryview(self.memory)[start : start + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        for at in range(0, len(buffer), self.block):
            self.put(block * self.block + offset + at, bytes(buffer[at : at + self.block]))

    def put(self, start, data):
        self.memory[start : start + len(data)] = data
        self.writes.append((start, data))

    def ioctl(self, request, block):
        if request == 6:
            self.put(block * self.block, b"\xff" * self.block)
        return {4: len(self.memory) // self.block, 5: self.block}.get(request, 0)


def formatted(file_system, size):
    chip = Chip(b"\xff" * size, file_system)
    file_system.mkfs(chip)
    return chip.memory


def revision(data):
    return flash.revision_of(sha256(data))


def prefix(name):
    return b"for " + revision(name) + b" "


class Board:
    """Making one is a boot from that memory: whatever the last one had open is lost."""

    def __init__(self, memory, file_system):
        self.chip = Chip(memory, file_system)
        try:
            vfs.umount("/flash")
        except OSError:
            pass
        vfs.mount(file_system(self.chip), "/flash")
        flash.drafts.clear()
        self.store = Store("/flash")
        self.server = Server(self.store, self._hear)
        self._requests = self._index = 0

    def _hear(self, line):
        self.answer = framing.decode(framing.REPLY, line[:-1])[2:]
        self.writes_answered = len(self.chip.writes)

    def start(self, data, mark=framing.MORE):
        self._requests, self._index = self._requests + 1, -1
        return self.go_on(data, mark)

    def go_on(self, data, mark=framing.MORE):
        """The answer's mark and payload. After an error it sends no more, as a host doesn't."""
        if self._index < 0 or self.answer[0] != framing.ERROR:
            self._index += 1
            request = b"%06x" % self._requests
            self.server.answer(
                framing.encode(framing.REQUEST, request, self._index, mark, data)[:-1]
            )
        return self.answer

    def ask(self, data):
        return self.start(data, framing.END)

    def splice(self, old, new, to=b"", stop=None):
        """Goes on from what the board holds, and copies the blocks of 600 that are the same.

        `stop` leaves it open after so many bytes.
        """
        header = to + b"splice " + revision(old) + b" " + revision(new) + b" %d" % len(new)
        mark, held = self.start(header)
        if mark == framing.ERROR:
            return self.answer
        self.held = at = int(held)
        end, copied = stop or len(new), 0
        while at < end:
            size = min(600, end - at)
            if new[at : at + size] == old[at : at + size]:
                self.go_on(b"%d,%d:" % (at - copied, size))
                copied = at + size
            else:
                size = min(150, size)
                self.go_on(b":" + new[at : at + size])
            at += size
        return self.answer if stop else self.go_on(b'"owner"', framing.END)


def content(count, text="雨の日の散歩"):
    items = ",\n".join('      "%s %d"' % (text, number) for number in range(count))
    return ('{\n  "owner": {\n    "likes": [\n%s\n    ]\n  }\n}' % items).encode()
