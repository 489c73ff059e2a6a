"""An ESP32's firmware, as far as an installer and a bridge can tell: boot, main.py, both REPLs.

Usage: firmware.py IMAGE stock|uiflow. A hard reset ends the process with status 3.
"""

import io
import json
import os
import sys

import vfs

import flash_image

IS_UIFLOW = sys.argv[2] == "uiflow"
RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n>"
send = sys.stdout.buffer.write


def receive():
    byte = sys.stdin.buffer.read(1)
    if not byte:
        raise SystemExit
    return byte


class Stdio(io.IOBase):
    """No flush(), and Ctrl-C interrupts."""

    def __init__(self):
        self.buffer = self

    def readinto(self, buffer):
        for place in range(len(buffer)):
            buffer[place] = receive()[0]
            if buffer[place] == 3:
                raise KeyboardInterrupt
        return len(buffer)

    def write(self, data):
        return send(data)

    def ioctl(self, request, argument):
        return 0 if request == 10 else -1  # poll waits on file descriptor 0


class BoardSys:
    stdin = stdout = Stdio()

    def __getattr__(self, name):
        return getattr(sys, name)


class Machine:
    def reset(self):
        raise SystemExit(3)


class NVS:
    file = open(sys.argv[1] + ".nvs", "r+")

    def __init__(self, namespace):
        assert namespace == "uiflow"
        self.file.seek(0)
        self.values = json.loads(self.file.read())

    def get_u8(self, key):
        if key not in self.values:
            raise OSError(-4354, "ESP_ERR_NVS_NOT_FOUND")
        return self.values[key]

    def set_u8(self, key, value):
        self.values[key] = value

    def commit(self):
        self.file.seek(0)
        self.file.write(json.dumps(self.values))


class Esp32:
    NVS = NVS


def execute(source, scope):
    """Returns the traceback, if there is one."""
    try:
        exec(source, scope)
    except (Exception, KeyboardInterrupt) as error:
        text = io.StringIO()
        sys.print_exception(error, text)
        return text.getvalue().replace("\n", "\r\n").encode()
    return b""


def boot(scope, is_raw):
    sys.modules.clear()
    sys.modules.update(sys=BoardSys(), machine=Machine())
    if IS_UIFLOW:
        sys.modules["esp32"] = Esp32()
        send(b"       _  __ _\r\n _   _(_)/ _| | _____      __\r\n")
        if NVS("uiflow").values.get("boot_option", 1) == 1:
            while receive() != b"\x03":  # the menu
                pass
            return
    if not is_raw and "main.py" in os.listdir():
        with open("main.py") as file:
            source = file.read()
        send(execute(source, scope))


def repl(scope, is_raw):
    """Returns, on a soft reset, whether it was raw."""
    line = b""
    send(RAW_BANNER if is_raw else b"MicroPython\r\n>>> ")
    while True:
        byte = receive()
        if byte == b"\x01" and is_raw and line == b"\x05A":
            send(b"R\x00")
        elif byte == b"\x01" and (is_raw or not line):
            is_raw = True
            send(RAW_BANNER)
        elif byte == b"\x02" and (is_raw or not line):
            is_raw = False
            send(b"\r\nMicroPython\r\n>>> ")
        elif byte == b"\x03":
            send(b"" if is_raw else b"\r\n>>> ")
        elif byte == b"\x04" and not line:
            send((b"OK" if is_raw else b"") + b"\r\nMPY: soft reboot\r\n")
            return is_raw
        elif byte == b"\x04" and is_raw:
            send(b"OK")
            send(b"\x04" + execute(line, scope) + b"\x04>")
        elif byte in b"\r\n" and not is_raw:
            send(b"\r\n")
            send(execute(line, scope) + b">>> ")
        else:
            if is_raw or 32 <= byte[0] < 127:
                line += byte
                send(b"" if is_raw else byte)
            continue
        line = b""


flash = flash_image.littlefs(sys.argv[1])
vfs.umount("/")
vfs.mount(flash, "/flash" if IS_UIFLOW else "/")
sys.path.clear()
sys.path.extend(["", ".frozen", "/lib"])
if IS_UIFLOW:
    sys.path.append("/flash/libs")
    os.chdir("/flash")
    if not os.listdir():
        os.mkdir("libs")
        with open("main.py", "w") as shipped:
            shipped.write("# main.py\n")
send(b"ets Jul 29 2019 12:21:46\r\nrst:0xc (SW_CPU_RESET)\r\n")
raw = False
while True:
    names = {"__name__": "__main__"}
    boot(names, raw)
    raw = repl(names, raw)
