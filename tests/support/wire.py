"""A simulated board on a line whose faults a test controls, in a time that passes at once."""

import os

import relations_timing as timing
from relations_mcp.board.errors import BoardError
from relations_store import framing


class Clock:
    """Stands in for the link's clock. It moves only when the line carries or waits."""

    def __init__(self):
        self.seconds = 0.0

    def __call__(self):
        return self.seconds


class Traffic:
    """Counts what crosses a port."""

    def __init__(self, port):
        self._port = port
        self.name, self.is_instant = port.name, port.is_instant
        self.reset()

    def reset(self):
        self.sent = []
        self.wire_bytes = 0

    @property
    def commands(self):
        frames = (framing.decode(framing.REQUEST, frame.rstrip(b"\n")) for frame in self.sent)
        return [frame[3].split()[0].decode() for frame in frames if frame and frame[1] == 0]

    def write(self, data):
        self.sent.append(data)
        self.wire_bytes += len(data)
        self._port.write(data)

    def read(self):
        data = self._port.read()
        self.wire_bytes += len(data)
        return data

    def close(self):
        self._port.close()


class Wire:
    """`to_board` and `to_host` see all that is sent, and return what arrives."""

    name = f"/dev/wire-{os.environ.get('PYTEST_XDIST_WORKER')}"  # or workers would take turns
    is_instant = False

    def __init__(self, board, clock):
        self.board = board
        self.clock = clock
        self.is_plugged_in = True
        self._arrived = b""
        self.mend()

    def mend(self):
        self.to_board = self.to_host = lambda data: data

    def check_plugged_in(self):
        if not self.is_plugged_in:
            raise BoardError("no-port", "The board is unplugged.")

    def write(self, data):
        self.check_plugged_in()
        self.clock.seconds += timing.wire_seconds(len(data))
        self.board.on_output = self._carry_back
        self.board.feed(self.to_board(data))

    def _carry_back(self, data):
        self._arrived += self.to_host(data)

    def read(self):
        self.check_plugged_in()
        data, self._arrived = self._arrived, b""
        self.clock.seconds += timing.wire_seconds(len(data)) if data else 0.02
        return data

    def close(self):
        pass

    def lose_acknowledgement(self):
        """The next write lands, and the host hears nothing from then on."""
        commits = self.board.store.commits
        self.to_host = lambda data: data if self.board.store.commits == commits else b""

    def during(self, part, happen):
        """Calls `happen` once, just before the first frame that holds `part` arrives."""
        done = []

        def carry(data):
            if part in data and not done:
                done.append(happen())
            return data

        self.to_board = carry
        return done
