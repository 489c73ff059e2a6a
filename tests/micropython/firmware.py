"""An ESP32's firmware, as far as an installer and a bridge can tell: boot, main.py, both REPLs.

Usage: firmware.py IMAGE M5_SOURCE [uiflow] [uart] [headless]. A hard reset ends it with status 3.
Stock firmware has the REPL of MicroPython 1.28, and UIFlow2 that of the versions before it.
UIFlow2's M5 is the simulator's stand-in, and each text that it draws is a line of IMAGE.drawn.
"""

import io
import json
import os
import select
import sys
import time

import vfs

import flash_image
import stand_in

IS_UIFLOW = "uiflow" in sys.argv[3:]
IS_UART = "uart" in sys.argv[3:]
RING_SIZE = 259
PASTE_WINDOW = 128
RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n>"
send = sys.stdout.buffer.write
ring = []  # what has arrived while a program was busy
line_poller = select.poll()
line_poller.register(sys.stdin, select.POLLIN)


def from_line():
    byte = sys.stdin.buffer.read(1)
    if not byte:
        raise SystemExit
    return byte


def receive():
    return ring.pop(0) if ring else from_line()


def be_busy(ms):
    """A UART drops what the ring can't hold. USB holds it back, and its Ctrl-C empties the ring."""
    until = time.ticks_add(time.ticks_ms(), int(ms))
    while (left := time.ticks_diff(until, time.ticks_ms())) > 0:
        if len(ring) == RING_SIZE and not IS_UART:
            time.sleep_ms(left)
        elif line_poller.poll(left):
            byte = from_line()
            if byte == b"\x03":
                if not IS_UART:
                    ring.clear()
                raise KeyboardInterrupt
            if len(ring) < RING_SIZE:
                ring.append(byte)


class BoardTime:
    def sleep(self, seconds):
        be_busy(1000 * seconds)

    def sleep_ms(self, ms):
        be_busy(ms)

    def __getattr__(self, name):
        return getattr(time, name)


class BoardSelect:
    """Polls stdin, and nothing else."""

    POLLIN = select.POLLIN

    class poll:
        ready = ()

        def register(self, stream, events):
            self.ready = [(stream, events)]

        def poll(self, wait_ms=-1):
            return self.ready if ring or line_poller.poll(wait_ms) else []

        ipoll = poll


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


if IS_UIFLOW:
    drawn = open(sys.argv[1] + ".drawn", "w")

    class M5(stand_in.load(sys.argv[2].rpartition("/")[0]).M5):
        def __init__(self):
            super().__init__("cores3")
            draw = self.Lcd.drawString
            self.Lcd.drawString = lambda text, x, y: (draw(text, x, y), drawn.write(text + "\n"))

        def begin(self):
            pass

        def getDisplayCount(self):
            return int("headless" not in sys.argv[3:])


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
    sys.modules.update(sys=BoardSys(), machine=Machine(), time=BoardTime(), select=BoardSelect())
    if IS_UIFLOW:
        sys.modules.update(esp32=Esp32(), M5=M5())
        send(b"       _  __ _\r\n _   _(_)/ _| | _____      __\r\n")
        if NVS("uiflow").values.get("boot_option", 1) == 1:
            execute("while True: be_busy(1000)", globals())  # the menu
            return
    if not is_raw and "main.py" in os.listdir():
        with open("main.py") as file:
            source = file.read()
        send(execute(source, scope))


def pasted():
    """Raw paste: the host may have two windows under way, and is granted each further one."""
    send(b"R\x01" + bytes((PASTE_WINDOW, 0)) + b"\x01")
    source = bytearray()
    while (byte := receive()) not in b"\x03\x04":
        source.extend(byte)
        if len(source) % PASTE_WINDOW == 0:
            send(b"\x01")
    send(b"\x04")
    return bytes(source) if byte == b"\x04" else "raise KeyboardInterrupt"


def repl(scope, is_raw):
    """Returns, on a soft reset, whether it was raw."""
    line = newline = b""
    send(RAW_BANNER if is_raw else b"MicroPython\r\n>>> ")
    while True:
        byte = receive()
        if byte == b"\x01" and is_raw and line == b"\x05A":
            send(b"\x04" + execute(pasted(), scope) + b"\x04>")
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
        elif byte in (b"\r" if IS_UIFLOW else b"\r\n") and not is_raw:
            newline = byte if newline in (b"", byte) else b""
            if not newline:  # taken for the second half of a CR LF
                continue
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
