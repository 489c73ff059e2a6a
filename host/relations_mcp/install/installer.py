"""From a plugged-in board to a paired and filled one."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

from ..board import usb
from ..board.client import About, Board, check_character
from ..board.link import Link
from ..board.sync import ShowProgress, Terms
from ..board.trouble import BoardError
from ..content.version import EMPTY, revision_of
from ..disk.files import sync_folder
from ..disk.ledger import Pairing
from ..errors import RelationsError
from ..relations import Relations
from ..settings import Settings
from .firmware import MAIN, Firmware, package_files
from .repl import raw_repl

RESTART_SECONDS = 30
_PROBE_SECONDS = 1.5
_LOOK_AGAIN_SECONDS = 0.2


@dataclass(frozen=True)
class Owner:
    """How the installer talks to whoever runs it."""

    tell: Callable[[str], object]
    agrees: Callable[[str], bool]
    show_progress: ShowProgress


class Installer:
    def __init__(self, settings: Settings, owner: Owner) -> None:
        self._settings = settings
        self._owner = owner
        self._terms = Terms(takes_charge=True, show_progress=owner.show_progress)
        self._relations = Relations(settings, "CLI", self._terms)

    def install(self, *, with_main: bool, reclaims: bool) -> None:
        character = self._settings.character
        pairing = self._choose_board(f"Install the store for {character!r} on")
        about = self._probe(pairing.port)
        is_serving = True
        if not about or about.has_repl:
            is_serving = self._install_code(pairing.port, with_main, reclaims)
        if is_serving:
            pairing = pairing._replace(port=self._take_board(pairing, reclaims))
        self._tell_all(self._relations.pair(pairing).notices)
        if not is_serving:
            again = self._settings.command("install", "--no-main", *["--reclaim"] * reclaims)
            self._owner.tell(
                "The library is installed. To serve the store, add these lines to main.py, or "
                f"poll it from your own loop, and run `{again}`:\n\n"
                + MAIN.decode().partition("\n")[2]
            )
            return
        outcome = Relations(replace(self._settings, port=pairing.port), "CLI", self._terms).sync()
        self._tell_all(outcome.notices[:-1] if outcome.trouble else outcome.notices)
        if outcome.trouble:
            raise outcome.trouble
        self._owner.tell(f"The board on {pairing.port} is paired with {character!r} and in sync.")

    def uninstall(self) -> None:
        pairing = self._choose_board("Take the store's code off")
        about = self._probe(pairing.port)
        if not about or about.has_repl:
            with raw_repl(pairing.port) as repl:
                firmware = Firmware(repl)
                try:
                    self._refuse_anothers(firmware, pairing.port)
                    self._tell_all(firmware.uninstall())
                finally:
                    repl.reset()
        self._tell_all(self._relations.pair(None).notices)
        self._owner.tell("Uninstalled and unpaired. The board's relations.json is still on it.")

    def _choose_board(self, question: str) -> Pairing:
        paired = self._relations.pairing()
        self._tell_all(paired.notices)
        port = self._settings.port or _paired_port(paired.value) or _only_candidate()
        pairing = usb.pairing_for(port)
        kind = usb.KNOWN_IDS.get(pairing.usb_id or "")
        if not self._owner.agrees(f"{question} {port}{f' ({kind})' if kind else ''}?"):
            raise RelationsError("Nothing was changed.")
        return pairing

    def _probe(self, port: str) -> About | None:
        """What serves on the port now. A port that can't be opened fails here, with its cure."""
        with closing(self._relations.connect(port)) as opened:
            try:
                return Board(Link(opened, _PROBE_SECONDS)).about()
            except BoardError:
                return None

    def _install_code(self, port: str, with_main: bool, reclaims: bool) -> bool:
        """Returns whether the board will serve the store after its restart."""
        owner = self._owner
        with raw_repl(port) as repl:
            firmware = Firmware(repl)
            if not reclaims:
                try:
                    self._refuse_anothers(firmware, port)
                except BoardError:
                    repl.reset()
                    raise
            owner.tell(f"Found {firmware.name}. The library goes to {firmware.package}.")
            owners_main = firmware.owners_main()
            if owners_main and b"relations_store" in owners_main:
                owner.tell("Your main.py uses relations_store already, and stays as it is.")
                with_main = False
            elif owners_main and with_main:
                with_main = owner.agrees("Replace the board's own main.py? It will be backed up.")
            with owner.show_progress("Copying", sum(map(len, package_files().values()))) as done:
                firmware.install_package(done)
            if with_main and (backup := firmware.install_main()) and owners_main:
                owner.tell(f"Your main.py is now {backup} on the board.")
            is_serving = with_main or b"relations_store" in (repl.read(firmware.main) or b"")
            if firmware.is_uiflow and is_serving:
                firmware.boot_into_main()
                owner.tell(
                    "UIFlow2 now runs main.py in place of its menu. To get the menu back, run "
                    "`relations install --uninstall`, or hold button A at boot, which also "
                    "deletes main.py."
                )
            repl.reset()
        return is_serving

    def _refuse_anothers(self, firmware: Firmware, port: str) -> None:
        if character := firmware.character():
            check_character(character, self._settings.character, port)

    def _take_board(self, pairing: Pairing, reclaims: bool) -> str:
        """Waits for the board, and settles whose it is. Returns its port, perhaps a new one."""
        give_up_at = time.monotonic() + RESTART_SECONDS
        while True:
            try:
                port = usb.locate(pairing)
                with closing(self._relations.connect(port)) as opened:
                    board = Board(Link(opened))
                    character = board.info().character
                    if character and character != self._settings.character and reclaims:
                        self._reclaim(board)
                    elif character:
                        check_character(character, self._settings.character, port)
                    return port
            except BoardError as error:
                is_restarting = error.kind in ("no-port", "no-permission", "busy", "silent")
                if not is_restarting or time.monotonic() > give_up_at:
                    error.add_note(f"`mpremote connect {pairing.port}` shows what it prints.")
                    raise
            time.sleep(_LOOK_AGAIN_SECONDS)

    def _reclaim(self, board: Board) -> None:
        """Emptied before it is claimed, so that no step leaves one's memory in another's name."""
        info = board.info()
        with self._owner.show_progress("Saving what it holds", info.size) as progress:
            data = board.read(progress)
        if revision_of(data) != info.revision:
            raise RelationsError("The board's store changed while it was read. Run this again.")
        path = self._settings.data_dir / "reclaimed" / f"relations-{info.revision}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        self._relations.files.write(path, data)
        sync_folder(path.parent)
        self._owner.tell(f"What the board held for {info.character!r} is saved at {path}.")
        board.load(info.revision, EMPTY)
        board.claim(self._settings.character)

    def _tell_all(self, notices: list[str]) -> None:
        for notice in notices:
            self._owner.tell(notice)


def _paired_port(pairing: Pairing | None) -> str | None:
    """Only a board known by USB id can be told from whatever has its old port name."""
    try:
        return usb.locate(pairing) if pairing and (pairing.usb_id or not usb.candidates()) else None
    except BoardError:
        return None


def _only_candidate() -> str:
    found = usb.candidates()
    if not found:
        raise RelationsError(
            "No M5Stack was found on USB. Plug it in with a data cable, or name its port with "
            "--port."
        )
    if len(found) > 1:
        lines = [f"  {port.port}  {port.usb_id}  {usb.KNOWN_IDS[port.usb_id]}" for port in found]
        raise RelationsError(
            "\n".join(["Several ports could be it. Pick one with --port:", *lines])
        )
    return found[0].port
