"""Times a patch against a bare loop that copies and checksums the file: cpu.py FILE OFFSET RUNS.

The target is an empty one in the middle of the file, so all of the work is outside it.
"""

import json
import os
import sys
import time
from hashlib import sha256

import vfs
from relations_store import Store
from relations_store.flash import revision_of
from relations_store.layout import BLOCK
from relations_store.patch import parse, tokens


class Ram:
    def __init__(self):
        self.memory = memoryview(bytearray(2 * 1024 * 1024))

    def readblocks(self, block, buffer, offset):
        start = block * 4096 + offset
        buffer[:] = self.memory[start : start + len(buffer)]

    def writeblocks(self, block, buffer, offset):
        start = block * 4096 + offset
        self.memory[start : start + len(buffer)] = buffer

    def ioctl(self, request, block):
        return {4: 512, 5: 4096}.get(request, 0)


def bare_loop():
    checksum, block = sha256(), memoryview(bytearray(BLOCK))
    with open("/flash/relations.json", "rb") as old, open("/flash/copy", "wb") as new:
        while True:
            size = old.readinto(block)
            if not size:
                break
            part = block if size == BLOCK else block[:size]
            new.write(part)
            checksum.update(part)
    os.rename("/flash/copy", "/flash/relations.json")


def patch(edit, before, after):
    store.apply(parse(tokens([sys.argv[2].encode() + b' at "edited" ' + edit])), before, after)


def microseconds(function, *arguments):
    start = time.ticks_us()
    function(*arguments)
    return time.ticks_diff(time.ticks_us(), start)


with open(sys.argv[1], "rb") as file:
    data = file.read()
ram = Ram()
vfs.VfsLfs2.mkfs(ram)
vfs.mount(vfs.VfsLfs2(ram), "/flash")
with open("/flash/relations.json", "wb") as file:
    file.write(data)
store = Store("/flash")
edits = [b'set "notes" "a"', b'clear "notes"']
with_notes = data.replace(b'"edited": {}', b'"edited": {\n    "notes": "a"\n  }')
revisions = [revision_of(sha256(data)), revision_of(sha256(with_notes))]
pairs = []
for run in range(int(sys.argv[3])):
    bare = microseconds(bare_loop)
    store.revision()  # the `info` before a patch has done this
    turn = run % 2
    pairs.append((microseconds(patch, edits[turn], revisions[turn], revisions[1 - turn]), bare))
print(json.dumps(pairs))
