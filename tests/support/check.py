"""A board with memories for `relations check-board` to leave alone."""

from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_mcp.board.port import InProcessPort
from relations_mcp.model.store import Version
from relations_sim import SimulatedBoard
from tests.support.stores import fill

MEMORY = {
    "self": {"notes": "秘密"},
    "owner": {"likes": [f"秘密 {n}" for n in range(30)], "closeness": 0.9, "feeling": "秘密 #$"},
    "haru": {"private": ["秘密の贈り物"]},
}


def household(flash):
    simulator = SimulatedBoard(flash)
    first = Board(Link(InProcessPort(simulator)))
    for board, name in ((first, "petit"), (first.for_character("sora"), "sora")):
        board.claim(name)
        fill(board, Version.of(MEMORY))
    return simulator


def files_of(simulator):
    return {path.name: path.read_bytes() for path in simulator.flash.iterdir()}


def verdicts(report):
    return {finding.check: finding.verdict for finding in report.findings}
