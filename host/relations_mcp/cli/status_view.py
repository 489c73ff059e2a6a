"""`relations status` as a table."""

from rich.table import Table
from rich.text import Text

from ..service.status import Status
from .terminal import legible


def status_table(everyone: list[Status]) -> Table:
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for found in everyone:
        if table.row_count:
            table.add_row()
        for name, style, value in _rows(found):
            table.add_row(Text(name, style), Text(legible(value).replace("\n", "\\n")))
    return table


def _rows(found: Status) -> list[tuple[str, str, str]]:
    def size(count: int | None) -> str | None:
        return None if count is None else f"{count:,} bytes"

    agreement = {True: "board and host agree", False: "board and host differ", None: None}
    facts = {
        "character": found.character,
        "host copy": found.host_copy,
        "ledger": found.ledger,
        "store": size(found.store_size) or "empty",
        "port": found.port or ("none" if found.problems else "none; the host copy serves alone"),
        "firmware": found.firmware,
        "protocol": found.protocol,
        "board": found.board_character and f"{found.board_id}, for {found.board_character}",
        "characters": ", ".join(found.board_characters) or None,
        "on board": size(found.board_size),
        "free flash": size(found.free_flash),
        "free heap": size(found.free_heap),
        "sync": agreement[found.in_sync],
        "mismatches": found.mismatches or None,
    }
    rows = [(name, "dim", str(value)) for name, value in facts.items() if value is not None]
    rows += [("advice", "yellow", advice) for advice in found.advice]
    rows += [("problem", "bold red", problem.message) for problem in found.problems]
    return rows
