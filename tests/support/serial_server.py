"""pyserial's RFC 2217 server side on loopback, in front of a pty."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import serial
from serial.rfc2217 import PortManager


class _Pty(serial.Serial):
    """A pty has no control lines. This one notes the levels of (DTR, RTS)."""

    cts = dsr = ri = cd = False

    def __init__(self, name):
        self.levels = []
        super().__init__(timeout=0)
        self.port, self.dtr, self.rts = name, False, False
        self.open()

    def _update_dtr_state(self):
        self.levels.append((self.dtr, self.rts))

    _update_rts_state = _update_dtr_state


@contextmanager
def rfc2217_server(port):
    stop = threading.Event()

    def relay(client):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        manager = PortManager(line, SimpleNamespace(write=client.sendall))
        while not stop.is_set():
            ready = select.select([client, line], [], [], 0.05)[0]
            if line in ready:
                client.sendall(b"".join(manager.escape(line.read(4096))))
            if client in ready:
                if not (data := client.recv(4096)):
                    return
                line.write(b"".join(manager.filter(data)))

    def serve():
        while not stop.is_set():
            if select.select([listener], [], [], 0.05)[0]:
                with listener.accept()[0] as client, suppress(ConnectionError):
                    relay(client)

    with socket.create_server(("127.0.0.1", 0)) as listener, _Pty(port) as line:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            url = f"rfc2217://127.0.0.1:{listener.getsockname()[1]}"
            yield SimpleNamespace(url=url, levels=line.levels)
        finally:
            stop.set()
            thread.join()
