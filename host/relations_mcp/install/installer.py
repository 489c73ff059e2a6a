"""From a plugged-in board to a paired and filled one."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from ..board import usb
from ..board.client import About, Board, characters_on
from ..board.link import Link
from ..board.policy import BoardPolicy, ShowProgress
from ..board.trouble import BoardError
from ..board.turns import turn_at
from ..errors import RelationsError
from ..notices import Command, Notice
from ..pairing import Pairing
from ..relations import Relations
from ..settings import Settings
from .firmware import SCREEN, STORE, Firmware, package_files, serving_lines
from .household import Household, Others, refuse_anothers
from .repl import raw_repl

RESTART_SECONDS = 30
_PROBE_SECONDS = 1.0
_LOOK_AGAIN_SECONDS = 0.2


@dataclass(frozen=True)
class Owner:
    """How the installer talks to whoever runs it."""

    tell: Callable[[str], object]
    agrees: Callable[[str], bool]
    accepts_stranger: Callable[[str], bool]
    show_progress: ShowProgress


@dataclass(frozen=True)
class Choices:
    with_main: bool = True
    with_screen: bool = True
    others: Others = "leave alone"


class Installer:
    def __init__(self, settings: Settings, owner: Owner) -> None:
        self._settings = settings
        self._owner = owner
        self._policy = BoardPolicy(show_progress=owner.show_progress)
        self._relations = Relations(settings, "CLI", self._policy)

    def install(self, choices: Choices) -> bool:
        """Returns whether the board serves now. If not, it is left unpaired."""
        character = self._settings.character
        pairing = self._choose_board(f"Install the store for {character!r} on")
        may_be_anothers = choices.others != "leave alone"
        about = self._probe(pairing.port, may_be_anothers)
        if not about or about.has_repl:
            with self._firmware_at(pairing.port, may_be_anothers) as firmware:
                if not self._install_code(firmware, choices, was_serving=bool(about)):
                    return False
        port, present = self._await_restart(pairing)
        if choices.others == "reclaim" and any(map(self._settings.answers_to, present[1:])):
            self._sync(port)  # it will become the first, whose file is then filled from the host
        with closing(self._relations.connect(port)) as opened:
            household = Household(
                Board(Link(opened)),
                self._settings,
                self._relations.files,
                self._owner.tell,
                self._owner.show_progress,
            )
            household.admit(choices.others)
        trouble = self._sync(port)  # first, so that a stranger's board is not paired if refused
        self._tell_all(self._relations.pair(pairing._replace(port=port)).notices)
        if trouble:
            raise trouble
        self._owner.tell(f"The board on {port} is paired with {character!r} and in sync.")
        return True

    def uninstall(self) -> None:
        try:
            pairing = self._choose_board(
                f"Uninstall the store for {self._settings.character!r} from"
            )
            about = self._probe(pairing.port, may_be_anothers=False)
            if not about or about.has_repl:
                with self._firmware_at(pairing.port, may_be_anothers=False) as firmware:
                    self._leave(firmware)
            done = (
                "Uninstalled and unpaired. The character's data is still on the board, where a "
                "later forget can't reach it."
            )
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

    def _probe(self, port: str, may_be_anothers: bool) -> About | None:
        """What serves on the port now. A port that can't be opened fails here, with its cure."""
        with closing(self._relations.connect(port)) as opened:
            try:
                about = Board(Link(opened, _PROBE_SECONDS)).about()
                characters = characters_on(Board(Link(opened)))
            except BoardError:
                return None
        if not may_be_anothers:  # before its program is interrupted
            refuse_anothers(characters, self._settings, port)
        return about

    @contextmanager
    def _firmware_at(self, port: str, may_be_anothers: bool) -> Iterator[Firmware]:
        with turn_at(port), raw_repl(port) as repl:
            firmware = Firmware(repl)
            if not may_be_anothers:
                refuse_anothers(firmware.characters(), self._settings, port)
            yield firmware

    def _install_code(self, firmware: Firmware, choices: Choices, was_serving: bool) -> bool:
        """Returns whether the board will serve the store after its restart."""
        owner, with_main = self._owner, choices.with_main
        owner.tell(f"Found {firmware.name}. The library goes to {firmware.libraries}.")
        serving = SCREEN if choices.with_screen and firmware.has_display() else STORE
        has_own_main, in_main = firmware.has_owners_main(), firmware.packages_in_main()
        will_serve = bool(in_main) or (has_own_main and was_serving)
        if has_own_main and will_serve:
            owner.tell("Your main.py uses the store already, and stays as it is.")
            if serving == SCREEN and SCREEN not in in_main:
                owner.tell(f"For the screen, have it call {SCREEN}.serve().")
            with_main = False
        elif has_own_main and with_main:
            with_main = owner.agrees("Replace the board's own main.py? It will be backed up.")
        # A main.py that stays may need the screen, which must then match the store's version.
        keeps_screen = serving == SCREEN or (not with_main and firmware.has_package(SCREEN))
        for package in (STORE, SCREEN) if keeps_screen else (STORE,):
            size = sum(map(len, package_files(package).values()))
            with owner.show_progress(f"Copying {package}", size) as done:
                firmware.install_package(package, done)
        if with_main and (backup := firmware.install_main(serving)) and has_own_main:
            owner.tell(f"Your main.py is now {backup} on the board.")
        if not keeps_screen:
            firmware.remove_package(SCREEN)
        elif with_main:
            owner.tell("The screen shows what the board remembers. --no-screen leaves it dark.")
        firmware.note_departed([n for n in firmware.departed if not self._settings.answers_to(n)])
        if firmware.is_uiflow and (with_main or (will_serve and not was_serving)):
            firmware.boot_into_main()
            owner.tell(
                "UIFlow2 now runs main.py in place of its menu. The menu comes back when you "
                "run `relations install --uninstall` for each character on the board."
            )
        if not with_main and not will_serve:
            self._explain_main(firmware, serving, choices)
        return with_main or will_serve

    def _explain_main(self, firmware: Firmware, package: str, choices: Choices) -> None:
        flags = [] if choices.with_screen else ["--no-screen"]
        flags += [] if choices.others == "leave alone" else [f"--{choices.others}"]
        again = self._settings.command("install", "--no-main", *flags)
        menu = " On UIFlow2 that also makes main.py run in place of the menu."
        self._owner.tell(
            f"The library is installed. Add these lines to main.py, or import {STORE} there and "
            f"poll it from your own loop:\n\n{serving_lines(package)}\n"
            f"Then run `{again}` to pair and fill the board." + (menu if firmware.is_uiflow else "")
        )

    def _leave(self, firmware: Firmware) -> None:
        present = firmware.characters()
        served = [n for n in present if n not in firmware.departed]
        if staying := [n for n in served if not self._settings.answers_to(n)]:
            firmware.note_departed([n for n in present if n not in staying])
            self._owner.tell(f"The code stays on the board for {', '.join(map(repr, staying))}.")
        else:
            self._tell_all(firmware.uninstall())

    def _await_restart(self, pairing: Pairing) -> tuple[str, list[str]]:
        """Returns the board's port, perhaps a new one, and its characters."""
        give_up_at = time.monotonic() + RESTART_SECONDS
        while True:
            try:
                port = usb.locate(pairing)
                with closing(self._relations.connect(port)) as opened:
                    return port, characters_on(Board(Link(opened)))
            except BoardError as error:
                is_restarting = error.kind in ("no-port", "no-permission", "busy", "silent")
                if not is_restarting or time.monotonic() > give_up_at:
                    look = Command(f"mpremote connect {pairing.port}")
                    error.with_notices([Notice(look, " shows what it prints.")])
                    raise
            time.sleep(_LOOK_AGAIN_SECONDS)

    def _sync(self, port: str) -> BoardError | None:
        relations = Relations(replace(self._settings, port=port), "CLI", self._policy)
        outcome = relations.sync(self._owner.accepts_stranger)
        self._tell_all(notice for notice in outcome.notices if notice.kind != "board")
        if outcome.trouble and outcome.trouble.kind == "stranger":
            raise RelationsError("The memories were not merged, and the pairing is as it was.")
        return outcome.trouble

    def _tell_all(self, notices: Iterable[Notice | str]) -> None:
        for notice in notices:
            self._owner.tell(str(notice))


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
