"""From a plugged-in board to a paired and filled one."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

from ..board import usb
from ..board.client import About, Board, check_character
from ..board.link import Link
from ..board.policy import BoardPolicy, ShowProgress
from ..board.trouble import BoardError
from ..content.version import EMPTY, revision_of
from ..disk.files import sync_folder
from ..errors import RelationsError
from ..pairing import Pairing
from ..relations import Relations
from ..settings import Settings
from .firmware import SERVE, Firmware, package_files
from .repl import raw_repl

RESTART_SECONDS = 30
_PROBE_SECONDS = 1.0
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
        self._terms = BoardPolicy(may_claim_and_restart=True, show_progress=owner.show_progress)
        self._relations = Relations(settings, "CLI", self._terms)

    def install(self, *, with_main: bool, reclaims: bool) -> bool:
        """Returns whether the board serves now. If not, it is left unpaired."""
        character = self._settings.character
        pairing = self._choose_board(f"Install the store for {character!r} on")
        about = self._probe(pairing.port)
        if not about or about.has_repl:
            with raw_repl(pairing.port) as repl:
                firmware = Firmware(repl)
                if not reclaims:
                    self._refuse_anothers(firmware, pairing.port)
                will_serve = self._install_code(firmware, with_main, was_serving=bool(about))
            if not will_serve:
                self._explain_main(firmware, reclaims)
                return False
        pairing = pairing._replace(port=self._take_board(pairing, reclaims))
        self._tell_all(self._relations.pair(pairing).notices)
        outcome = Relations(replace(self._settings, port=pairing.port), "CLI", self._terms).sync()
        self._tell_all(outcome.notices[:-1] if outcome.trouble else outcome.notices)
        if outcome.trouble:
            raise outcome.trouble
        self._owner.tell(f"The board on {pairing.port} is paired with {character!r} and in sync.")
        return True

    def uninstall(self) -> None:
        try:
            pairing = self._choose_board("Take the store's code off")
            about = self._probe(pairing.port)
            if not about or about.has_repl:
                with raw_repl(pairing.port) as repl:
                    firmware = Firmware(repl)
                    self._refuse_anothers(firmware, pairing.port)
                    self._tell_all(firmware.uninstall())
            done = "Uninstalled and unpaired. The board's relations.json is still on it."
        except BoardError as error:
            is_gone = error.kind in ("no-port", "other-character")
            if not is_gone or not self._relations.pairing().value:
                raise
            self._owner.tell(str(error))
            if not self._owner.agrees("Leave the board as it is, and only unpair it?"):
                raise RelationsError("Nothing was changed.") from None
            done = "Unpaired. The board was left as it is."
        self._tell_all(self._relations.pair(None).notices)
        self._owner.tell(done)

    def _choose_board(self, question: str) -> Pairing:
        paired = self._relations.pairing()
        self._tell_all(paired.notices)
        port = self._settings.port or _paired_port(paired.value) or _only_candidate()
        pairing = usb.pairing_for(port)
        kind = (found := usb.usb_port_at(port)) and found.kind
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

    def _install_code(self, firmware: Firmware, with_main: bool, was_serving: bool) -> bool:
        """Returns whether the board will serve the store after its restart."""
        owner = self._owner
        owner.tell(f"Found {firmware.name}. The library goes to {firmware.package}.")
        has_own_main = firmware.has_owners_main()
        will_serve = firmware.main_uses_package() or (has_own_main and was_serving)
        if has_own_main and will_serve:
            owner.tell("Your main.py uses relations_store already, and stays as it is.")
            with_main = False
        elif has_own_main and with_main:
            with_main = owner.agrees("Replace the board's own main.py? It will be backed up.")
        with owner.show_progress("Copying", sum(map(len, package_files().values()))) as done:
            firmware.install_package(done)
        if with_main and (backup := firmware.install_main()) and has_own_main:
            owner.tell(f"Your main.py is now {backup} on the board.")
        if firmware.is_uiflow and (with_main or (will_serve and not was_serving)):
            firmware.boot_into_main()
            owner.tell(
                "UIFlow2 now runs main.py in place of its menu. To get the menu back, run "
                "`relations install --uninstall`, or hold button A at boot, which also "
                "deletes main.py."
            )
        return with_main or will_serve

    def _explain_main(self, firmware: Firmware, reclaims: bool) -> None:
        again = self._settings.command("install", "--no-main", *["--reclaim"] * reclaims)
        menu = " On UIFlow2 that also makes main.py run in place of the menu."
        self._owner.tell(
            "The library is installed. Add these lines to main.py, or import it there and poll it "
            f"from your own loop:\n\n{SERVE}\nThen run `{again}` to pair and fill the board."
            + (menu if firmware.is_uiflow else "")
        )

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
        path = self._settings.reclaimed_dir(info.character) / f"relations-{info.revision}.json"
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
        raise BoardError(
            "no-port",
            "No M5Stack was found on USB. Plug it in with a data cable, or name its port with "
            "--port.",
        )
    if len(found) > 1:
        lines = [f"  {port.port}  {port.usb_id}  {port.kind}" for port in found]
        raise RelationsError(
            "\n".join(["Several ports could be it. Pick one with --port:", *lines])
        )
    return found[0].port
