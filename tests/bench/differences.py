"""What it costs to keep the board in step, at 115200 baud with modelled flash and CPU times."""

from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

from relations_mcp.board import link
from tests.support.home import Home
from tests.support.stores import item, sample_store
from tests.support.timed_board import TimedBoard
from tests.support.wire import Clock

from .flash_costs import littlefs_blocks

SIZES = (40_000, 120_000, 300_000)
NOTE = "".join(item(number).split()[0] for number in range(200))[:1400]


@dataclass
class Cost:
    wire_bytes: int
    seconds: list  # of each call
    rewrites: float  # erases, over the blocks that the file fills
    new_text: int = 0  # bytes
    notices: str = ""  # of the last call


class Scene:
    """A host and a board on real MicroPython. Each method is one situation."""

    def __init__(self, home, board):
        self.home = home
        self.board = home.plug(board)

    def _cost(self, call, new_text="", home=None):
        """Repeats the call until the board is in step, as Claude's next calls would."""
        home = home or self.home
        board = self.board
        home.traffic.reset()
        board.erased.clear()
        seconds = []
        while len(seconds) < 20:
            start = board.clock.seconds
            notices = call() if not seconds else home.read()
            seconds.append(board.clock.seconds - start)
            if "The next call goes on" not in notices:
                break
            board.reboot()  # as some drivers do when the port opens
        assert board.file() == home.copy.read_bytes(), notices
        rewrites = len(board.erased) / littlefs_blocks(home.copy.stat().st_size)
        return Cost(home.traffic.wire_bytes, seconds, rewrites, len(new_text.encode()), notices)

    @contextmanager
    def _away(self):
        port = self.home.env.pop("RELATIONS_PORT")
        yield
        self.home.env["RELATIONS_PORT"] = port

    def blank_board(self):
        return self._cost(self.home.read)

    def new_host(self):
        other = Home(self.home.folder.with_name("second host"))
        other.plug(self.board)
        return self._cost(other.read, home=other)

    def long_note(self):
        return self._cost(lambda: self.home.update(notes=NOTE), NOTE)

    def hundred_updates_while_away(self):
        items = [item(10**6 + n) for n in range(100)]
        targets = list(self.home.store)
        with self._away():
            for number, text in enumerate(items):
                field = ("likes", "dislikes", "important")[number % 3]
                self.home.update(targets[number % 5], closeness=number / 100, **{field: [text]})
        return self._cost(self.home.read, "".join(items))

    def replace(self):
        """Every third like goes, up to 100, and three are new. Only those count as new text."""
        likes = self.home.likes
        fresh = [item(2 * 10**6 + n) for n in range(3)]
        kept = [text for place, text in enumerate(likes) if place % 3 or place >= 300]
        kept = kept[: 60_000 // 60]  # one call holds 64 KiB
        return self._cost(
            lambda: self.home.update(likes=kept + fresh, replace=True), "".join(fresh)
        )

    def merge(self):
        return self._cost(lambda: self.home.update("mofu", merge_from="kuro"))

    def forget_while_away(self):
        with self._away():
            self.home.relations.forget("おばあちゃん")
        return self._cost(self.home.read)

    def program_adds(self, *, reboots=False, poll_seconds=0):
        text = self.board.program_adds()
        if reboots:
            self.board.reboot()
        self.board.clock.seconds += 60
        self.board.poll_seconds = poll_seconds
        cost = self._cost(self.home.read)
        self.board.poll_seconds = 0
        assert text in self.home.likes
        return cost

    def program_adds_every_three_seconds(self):
        """Twelve updates, at each phase of the program's rhythm. Returns their notices."""
        self.board.program_adds_every(3)
        notices = []
        for number in range(12):
            self.board.clock.seconds += 3 + number / 4
            notices.append(self.home.update(dislikes=[f"雷 {number}"]))
            assert f"雷 {number}".encode() in self.board.file()
        pressed = [text for text in self.home.likes if text.startswith("ボタン")]
        assert len(pressed) == self.board.program_writes
        return notices


@contextmanager
def scene(folder, size):
    home = Home(folder / "data")
    clock = Clock()
    home.write(sample_store(size))
    with mock.patch.object(link, "monotonic", clock), TimedBoard(folder / "flash", clock) as board:
        yield Scene(home, board)


def rows(folder, size):
    def shown(cost):
        return f"{cost.wire_bytes:,} B, {sum(cost.seconds):.1f} s"

    def limit(cost, factor, allowance):
        return f"{round(factor * cost.new_text + allowance):,} B"

    with scene(folder, size) as it:
        for name, cost in (("A blank board", it.blank_board()), ("A new computer", it.new_host())):
            yield f"{name}: calls needed", "", len(cost.seconds)
            yield f"{name}: the longest call", "10 s", f"{max(cost.seconds):.1f} s"
            yield (
                f"{name}: bytes on the line, against the file",
                "1.2 ×",
                f"{cost.wire_bytes / size:.2f} ×",
            )
        note = it.long_note()
        yield "A note of 1,400 Japanese characters", limit(note, 1.2, 500), shown(note)
        for name, situation in (
            ("100 updates made while the board was away", it.hundred_updates_while_away),
            ("A `replace` that drops up to 100 scattered items", it.replace),
            ("A `merge_from`", it.merge),
            ("A forget while the board was away", it.forget_while_away),
        ):
            cost = situation()
            yield name, limit(cost, 1.5, 1500), shown(cost)
        yield "A program on the board adds an item", "3,000 B", shown(it.program_adds())
        yield "The same, and the board reboots", "3,000 B", shown(it.program_adds(reboots=True))
        slow = it.program_adds(poll_seconds=0.1)
        yield "The same, from a loop that polls every 100 ms", "3 s at 40 KB", shown(slow)
