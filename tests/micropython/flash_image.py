"""littlefs on an image file, with the ESP32's geometry. Each erase and program goes to a log."""

import vfs


class FlashImage:
    def __init__(self, path):
        self.file = open(path, "r+b")
        self.log = open(path + ".log", "a")

    def readblocks(self, block, buffer, offset):
        self.file.seek(block * 4096 + offset)
        self.file.readinto(buffer)

    def writeblocks(self, block, buffer, offset):
        self.file.seek(block * 4096 + offset)
        self.log.write("program %d\n" % self.file.write(buffer))

    def ioctl(self, request, block):
        if request == 4:
            return self.file.seek(0, 2) // 4096
        if request == 6:
            self.file.seek(block * 4096)
            for _ in range(64):
                self.file.write(b"\xff" * 64)
            self.log.write("erase %d\n" % block)
        return 4096 if request == 5 else 0


def littlefs(path):
    image = FlashImage(path)
    try:
        return vfs.VfsLfs2(image)
    except OSError:
        vfs.VfsLfs2.mkfs(image)
        return vfs.VfsLfs2(image)
