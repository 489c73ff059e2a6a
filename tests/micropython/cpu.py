"""Times patches against a bare loop that copies and checksums the file: cpu.py PLANS RUNS."""

import gc
import json
import os
import sys
import time
from hashlib import sha256

import vfs
from relations_store import Store
from relations_store.flash import BLOCK
from relations_store.patch import parse
from relations_store.plan import apply
from relations_store.words import tokens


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


def patch(message):
    words = tokens([message])
    _, before, after = next(words), next(words), next(words)
    apply(store, parse(words), before, after)


def microseconds(data, function, *arguments):
    # A fresh file system each time: littlefs slows as its directory's log fills.
    vfs.VfsLfs2.mkfs(ram)
    vfs.mount(vfs.VfsLfs2(ram), "/flash")
    with open("/flash/relations.json", "wb") as file:
        file.write(data)
    store.forget_revision()
    store.revision()  # the `info` before a patch has done this
    gc.collect()
    start = time.ticks_us()
    function(*arguments)
    taken = time.ticks_diff(time.ticks_us(), start)
    vfs.umount("/flash")
    return taken


with open(sys.argv[1]) as file:
    plans = [(data.encode(), message.encode()) for data, message in json.load(file)]
ram = Ram()
store = Store("/flash")
runs = []
for _ in range(int(sys.argv[2])):
    runs.append([(microseconds(d, patch, m), microseconds(d, bare_loop)) for d, m in plans])
print(json.dumps(runs))
