"""From a plugged-in board to a paired and filled one."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from ..board import usb
from ..board.claims import characters_on, refuse_anothers
from ..board.client import About, Board
from ..board.errors import BoardError
from ..board.link import Link
from ..board.policy import BoardPolicy, ShowProgress
from ..board.turns import turn_at
from ..language import _
from ..model.board_state import Pairing
from ..model.errors import RelationsError
from ..model.notices import Command, Notice
from ..service.board_access import characters_at
from ..service.household import character_in
from ..service.relations import Relations
from ..settings import Settings, characters_in, shell_line
from .firmware import Firmware, serving_lines
from .occupants import Admission, Others, erase_files, erase_stores
from .packages import SCREEN, STORE, looks_file
from .repl import raw_repl

RESTART_SECONDS = 30
_PROBE_SECONDS = 1.0
_LOOK_AGAIN_SECONDS = 0.2
_NOT_COMPILED = (
    "The code could not be compiled here for this firmware, so it needs more of the board's heap. "
    "A board without PSRAM (Basic, AtomS3, StickC Plus) will serve, but likely with a dark screen."
)
_UNCLAIMED_STAYS = "A relations.json that belongs to no character stays on the board."


@dataclass(frozen=True)
class Dialogue:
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
    def __init__(self, members: list[Settings], dialogue: Dialogue) -> None:
        """For one character, or for several who share the board and one copy of its code."""
        self._dialogue = dialogue
        self._policy = BoardPolicy(show_progress=dialogue.show_progress)
        self._members = [Relations(settings, "CLI", self._policy) for settings in members]
        self._first = self._members[0]
        self._names = ", ".join(repr(settings.character) for settings in members)

    def install(self, choices: Choices) -> bool:
        """Returns whether the board serves now. If not, it is left unpaired."""
        pairing = self._choose_board(_asks_to_install)
        may_be_anothers = choices.others != "leave alone"
        self._policy = replace(self._policy, refills_household=choices.others != "reclaim")
        about = self._probe(pairing.port, may_be_anothers)
        if not about or about.has_repl:
            with self._firmware_at(pairing.port, may_be_anothers) as firmware:
                if not self._install_code(firmware, choices, was_serving=bool(about)):
                    return False
        port, present = self._await_restart(pairing)
        if not may_be_anothers:
            self._refuse_anothers(present, port)
        if choices.others == "reclaim" and any(map(self._is_member, present[1:])):
            self._sync(self._first, port)  # it will be first, whose file is filled from the host
        if len(self._members) == 1:
            self._move_in(self._first, pairing._replace(port=port), choices.others)
        else:
            self._move_everyone_in(pairing._replace(port=port))
        return True

    def uninstall(self) -> None:
        try:
            pairing = self._choose_board(_asks_to_uninstall)
            about = self._probe(pairing.port, may_be_anothers=False)
            if not about or about.has_repl:
                with self._firmware_at(pairing.port, may_be_anothers=False) as firmware:
                    self._leave(firmware)
            erase = self._command("--uninstall", "--erase", "--port", pairing.port)
            done = _(
                "Uninstalled and unpaired. The memory is still on the board, secrets included, "
                "where a later forget can't reach it. Before you give the board away, run "
                "`%(command)s`.",
                command=erase,
            )
        except BoardError as error:
            is_gone = error.kind in ("no-port", "other-character")
            if not is_gone or not self._pairings():
                raise
            self._dialogue.tell(str(error))
            if not self._dialogue.agrees(_("Leave the board as it is, and only unpair it?")):
                raise RelationsError(_("Nothing was changed.")) from None
            done = _("Unpaired. The board was left as it is, with any memory that is on it.")
        self._unpair()
        self._dialogue.tell(done)

    def erase(self) -> None:
        """Uninstall, and delete the memory from the board. It works after an uninstall too."""
        port = self._choose_board(_asks_to_erase).port
        about = self._probe(port, may_be_anothers=False)
        present = characters_at(port, may_restart=False) if about else []
        for member in self._members:
            if any(map(member.settings.answers_to, present)):
                self._sync(member, port)  # if that fails, it matters only where news is left
        everyone = [member.settings for member in self._members]
        if about and not about.has_repl:
            with closing(self._first.connect(port)) as opened:
                erased = erase_stores(Board(Link(opened)), everyone)
        else:
            with self._firmware_at(port, may_be_anothers=False) as firmware:
                erased = erase_files(firmware, everyone)
                if firmware.has_unclaimed_memory():
                    self._dialogue.tell(_UNCLAIMED_STAYS)
                self._leave(firmware)
        self._unpair()
        self._dialogue.tell(_told_of_erasing(erased, port))

    def _unpair(self) -> None:
        for member in self._members:
            if member.pairing().value:
                self._tell_all(member.pair(None).notices)

    def _command(self, *flags: str) -> str:
        """`relations install` for the same characters."""
        if len(self._members) > 1:
            return shell_line(["relations", "install", *flags, "--household"])
        return self._first.settings.command("install", options=flags)

    def _move_everyone_in(self, pairing: Pairing) -> None:
        """One whose memory can't be sent doesn't keep the others off the board."""
        failures = []
        for member in self._members:
            try:
                self._move_in(member, pairing, "share")
            except RelationsError as error:
                failures.append(f"{member.settings.character}: {error}")
        if failures:
            raise RelationsError("\n".join(failures))

    def _move_in(self, member: Relations, pairing: Pairing, others: Others) -> None:
        dialogue = self._dialogue
        settings = member.settings
        with closing(member.connect(pairing.port)) as opened:
            board = Board(Link(opened))
            admission = Admission(board, settings, dialogue.tell, dialogue.show_progress)
            admission.admit(others)
        trouble = self._sync(member, pairing.port)  # first, so a refused stranger is not paired
        self._tell_all(member.pair(pairing).notices)
        if trouble:
            raise trouble
        dialogue.tell(
            f"The board on {pairing.port} is paired with {settings.character!r} and in sync."
        )

    def _is_member(self, character: str) -> bool:
        return any(member.settings.answers_to(character) for member in self._members)

    def _refuse_anothers(self, characters: list[str], port: str) -> None:
        if not any(map(self._is_member, characters)):
            refuse_anothers(characters, self._first.settings, port)

    def _pairings(self) -> list[Pairing]:
        pairings = []
        for member in self._members:
            try:
                paired = member.pairing()
            except RelationsError:
                if len(self._members) == 1:
                    raise
                continue  # its own turn will say why
            self._tell_all(paired.notices)
            if paired.value:
                pairings.append(paired.value)
        return pairings

    def _choose_board(self, question: Callable[[str, str], str]) -> Pairing:
        pairing = usb.find_board(self._first.settings.port, self._pairings())
        if not self._dialogue.agrees(question(self._names, usb.described(pairing.port))):
            raise RelationsError(_("Nothing was changed."))
        return pairing

    def _probe(self, port: str, may_be_anothers: bool) -> About | None:
        """What serves on the port now. A port that can't be opened fails here, with its cure."""
        about = None
        with closing(self._first.connect(port)) as opened:
            try:
                about = Board(Link(opened, _PROBE_SECONDS)).about()
                characters = characters_on(Board(Link(opened)))
            except BoardError as error:
                if error.kind == "busy":  # a serial server says so only once it is spoken to
                    raise
                return about  # if its library can't list the characters, its REPL will
        if not may_be_anothers:  # before its program is interrupted
            self._refuse_anothers(characters, port)
        return about

    @contextmanager
    def _firmware_at(self, port: str, may_be_anothers: bool) -> Iterator[Firmware]:
        with turn_at(port), raw_repl(port) as repl:
            firmware = Firmware(repl)
            if not may_be_anothers:
                self._refuse_anothers(firmware.characters(), port)
            yield firmware

    def _install_code(self, firmware: Firmware, choices: Choices, was_serving: bool) -> bool:
        """Returns whether the board will serve the store after its restart."""
        dialogue = self._dialogue
        with_main = choices.with_main
        dialogue.tell(f"Found {firmware.name}. The library goes to {firmware.libraries}.")
        serving = SCREEN if choices.with_screen and firmware.has_display() else STORE
        has_own_main = firmware.has_owners_main()
        in_main = firmware.packages_in_main()
        will_serve = bool(in_main) or (has_own_main and was_serving)
        if has_own_main and will_serve:
            dialogue.tell("Your main.py uses the store already, and stays as it is.")
            if serving == SCREEN and SCREEN not in in_main:
                dialogue.tell(f"For the screen, have it call {SCREEN}.serve().")
            with_main = False
        elif has_own_main and with_main:
            with_main = dialogue.agrees(_("Replace the board's own main.py? It will be backed up."))
        # A main.py that stays may need the screen, which must then match the store's version.
        keeps_screen = serving == SCREEN or (not with_main and firmware.has_package(SCREEN))
        self._copy_package(firmware, STORE)
        if keeps_screen:
            self._copy_package(firmware, SCREEN)
        if with_main and (backup := firmware.install_main(serving)) and has_own_main:
            dialogue.tell(f"Your main.py is now {backup} on the board.")
        if keeps_screen:
            self._install_looks(firmware, choices)
        else:
            firmware.remove_screen()
        if keeps_screen and with_main:
            dialogue.tell("The screen shows what the board remembers. --no-screen leaves it dark.")
        firmware.note_departed([n for n in firmware.departed if not self._is_member(n)])
        if firmware.is_uiflow and (with_main or (will_serve and not was_serving)):
            self._boot_into_main(firmware)
        if not with_main and not will_serve:
            self._explain_main(firmware, serving, choices)
        return with_main or will_serve

    def _copy_package(self, firmware: Firmware, package: str) -> None:
        files = firmware.files_for(package)
        size = sum(map(len, files.values()))
        with self._dialogue.show_progress(f"Copying {package}", size) as done:
            firmware.install_package(package, files, done)
        if package == SCREEN and "__init__.py" in files:
            self._dialogue.tell(_NOT_COMPILED)

    def _boot_into_main(self, firmware: Firmware) -> None:
        firmware.boot_into_main()
        self._dialogue.tell(
            "UIFlow2 now runs main.py in place of its menu. The menu comes back when you "
            "run `relations install --uninstall` for each character on the board."
        )

    def _install_looks(self, firmware: Firmware, choices: Choices) -> None:
        """Of all the home's characters, since one who is not on the board may be a target."""
        folder = self._first.settings.characters_dir
        characters = [character_in(folder, name) for name in characters_in(folder)]
        owners = [member.owner for member in self._members]
        earlier = None if choices.others == "reclaim" else firmware.looks()
        firmware.install_looks(looks_file(earlier, characters, owners))

    def _explain_main(self, firmware: Firmware, package: str, choices: Choices) -> None:
        flags = [] if choices.with_screen else ["--no-screen"]
        flags += [] if choices.others == "leave alone" else [f"--{choices.others}"]
        again = self._command("--no-main", *flags)
        menu = " On UIFlow2 that also makes main.py run in place of the menu."
        self._dialogue.tell(
            f"The library is installed. Add these lines to main.py, or import {STORE} there and "
            f"poll it from your own loop:\n\n{serving_lines(package)}\n"
            f"Then run `{again}` to pair and fill the board." + (menu if firmware.is_uiflow else "")
        )

    def _leave(self, firmware: Firmware) -> None:
        present = firmware.characters()
        served = [n for n in present if n not in firmware.departed]
        if staying := [n for n in served if not self._is_member(n)]:
            firmware.note_departed([n for n in present if n not in staying])
            self._dialogue.tell(f"The code stays on the board for {', '.join(map(repr, staying))}.")
        else:
            self._tell_all(firmware.uninstall())

    def _await_restart(self, pairing: Pairing) -> tuple[str, list[str]]:
        """Returns the board's port, perhaps a new one, and its characters."""
        give_up_at = time.monotonic() + RESTART_SECONDS
        while True:
            try:
                port = usb.locate(pairing)
                with closing(self._first.connect(port)) as opened:
                    return port, characters_on(Board(Link(opened)))
            except BoardError as error:
                is_restarting = error.kind in ("no-port", "no-permission", "busy", "silent")
                if not is_restarting or time.monotonic() > give_up_at:
                    look = Command(f"mpremote connect {pairing.port}")
                    error.with_notices([Notice(look, " shows what it prints.")])
                    raise
            time.sleep(_LOOK_AGAIN_SECONDS)

    def _sync(self, member: Relations, port: str) -> BoardError | None:
        relations = Relations(replace(member.settings, port=port), "CLI", self._policy)
        outcome = relations.sync(self._dialogue.accepts_stranger)
        self._tell_all(notice for notice in outcome.notices if notice.kind != "board")
        if outcome.trouble and outcome.trouble.kind == "stranger":
            raise RelationsError("The memories were not merged, and the pairing is as it was.")
        return outcome.trouble

    def _tell_all(self, notices: Iterable[Notice | str]) -> None:
        for notice in notices:
            self._dialogue.tell(str(notice))


def _asks_to_install(names: str, board: str) -> str:
    return _("Install the store for %(names)s on %(board)s?", names=names, board=board)


def _asks_to_uninstall(names: str, board: str) -> str:
    return _("Uninstall the store for %(names)s from %(board)s?", names=names, board=board)


def _asks_to_erase(names: str, board: str) -> str:
    return _(
        "Uninstall the store for %(names)s from %(board)s, and delete the memory there? It stays "
        "on this computer.",
        names=names,
        board=board,
    )


def _told_of_erasing(erased: list[str], port: str) -> str:
    if not erased:
        return _("Uninstalled and unpaired. The board held no memory to delete.")
    return _(
        "Uninstalled and unpaired. The memory of %(names)s is deleted from the board, and is whole "
        "on this computer. Deleted files can still be read out of the flash chip. `%(command)s` "
        "wipes all of it, with the firmware and any other character's memory.",
        names=", ".join(map(repr, erased)),
        command=shell_line(["uvx", "esptool", "--port", port, "erase-flash"]),
    )
