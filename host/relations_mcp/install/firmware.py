"""What installing changes on a board, step by step, and how each step is taken back.

Every step can be cut short and run again. What was there before is recorded before it changes.
"""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from ..model.store import BLANK, revision_of
from .packages import BYTECODE_VERSION, SCREEN, STORE, Package, bytecode_of, source_of
from .repl import Repl

_RUN_MAIN = 0
_NVS = "import esp32; nvs = esp32.NVS('uiflow')"
_IDENTITY = re.compile(r"relations\.([0-9a-f]{16}\.)?id")


def serving_lines(package: str) -> str:
    return f"import {package}\n\n{package}.serve()\n"


def our_main(package: str) -> bytes:
    """It is known by these exact bytes, on boards that earlier releases installed too."""
    return f"# Written by `relations install`.\n{serving_lines(package)}".encode()


_OUR_MAINS = our_main(STORE), our_main(SCREEN)


class StoreFiles(NamedTuple):
    stem: str  # how the names of its files start
    board_id: str
    character: str


class Firmware:
    def __init__(self, repl: Repl) -> None:
        self._repl = repl
        # UIFlow2 lists /lib too, but has none.
        self.is_uiflow = "/flash/libs" in repl.value("sys.path")
        version = ".".join(map(str, repl.value("sys.implementation.version[:3]")))
        self.name = f"{'UIFlow2 on ' if self.is_uiflow else ''}MicroPython {version}"
        self._root = "/flash" if self.is_uiflow else ""
        self.libraries = "/flash/libs" if self.is_uiflow else "/lib"
        self.main = f"{self._root}/main.py"
        self._looks_path = f"{self._root}/relations.screen"
        self._record_path = f"{self._root}/relations.installed"
        self._record: dict[str, Any] = json.loads(repl.read(self._record_path) or b"{}")

    def stores(self) -> list[StoreFiles]:
        """The claimed ones, the first one first. The library may be missing or old."""
        stores = []
        for name in sorted(filter(_IDENTITY.fullmatch, self._names()), key=len):
            line = self._repl.read(f"{self._root}/{name}") or b""
            board_id, _, character = line.decode(errors="replace").rstrip("\r\n").partition(" ")
            if character:
                stores.append(StoreFiles(name.removesuffix("id"), board_id, character))
        return stores

    def characters(self) -> list[str]:
        return [store.character for store in self.stores()]

    def revision_of(self, store: StoreFiles) -> str:
        path = f"{self._root}/{store.stem}json"
        return self._repl.revision_of(path) if self._repl.exists(path) else revision_of(b"")

    def has_unclaimed_memory(self) -> bool:
        """As a program writes it on a board that no computer has claimed."""
        first = StoreFiles("relations.", "", "")
        is_claimed = any(store.stem == first.stem for store in self.stores())
        return not is_claimed and self.revision_of(first) not in BLANK

    def files_of(self, store: StoreFiles) -> list[str]:
        """With what unfinished writes have left. The id, which says whose they are, comes last."""
        names = sorted(self._names(), reverse=True)
        starts = [store.stem + kind for kind in ("json", "owner", "id")]
        return [name for start in starts for name in names if name.startswith(start)]

    def remove_store(self, store: StoreFiles) -> None:
        for name in self.files_of(store):
            self._repl.remove(f"{self._root}/{name}")

    def _names(self) -> list[str]:
        return self._repl.names_in(self._root or "/")

    @property
    def departed(self) -> list[str]:
        """Characters who were uninstalled. Their data is still here, but they need no code."""
        return list(self._record.get("departed", []))

    def note_departed(self, characters: list[str]) -> None:
        if characters != self.departed:
            self._remember("departed", characters)

    def has_display(self) -> bool:
        self._repl.run(
            "try:\n import M5\n M5.begin()\n displays = M5.getDisplayCount()\n"
            "except (ImportError, AttributeError):\n displays = 0"
        )
        return bool(self._repl.value("displays"))

    def has_package(self, package: str) -> bool:
        return self._repl.exists(f"{self.libraries}/{package}")

    def has_owners_main(self) -> bool:
        """A main.py with code that isn't ours. UIFlow2 ships one that is only a comment."""
        return bool(self._main_code()) and self._repl.read(self.main) not in _OUR_MAINS

    def packages_in_main(self) -> list[str]:
        code = b" ".join(self._main_code())
        return [package for package in (STORE, SCREEN) if package.encode() in code]

    def _main_code(self) -> list[bytes]:
        lines = (self._repl.read(self.main) or b"").splitlines()
        return [word for line in lines for word in line.partition(b"#")[0].split()]

    def files_for(self, package: str) -> Package:
        """Bytecode, if this computer can make it and this firmware can read it."""
        version = self._repl.value("getattr(sys.implementation, '_mpy', 0) & 0xFF")
        bytecode = bytecode_of(package) if version == BYTECODE_VERSION else None
        return bytecode or source_of(package)

    def install_package(
        self, package: str, wanted: Package, progress: Callable[[int], object]
    ) -> None:
        """The new code goes beside the old, and takes its place only when all of it is verified."""
        repl = self._repl
        live = f"{self.libraries}/{package}"
        staged = live + ".new"
        retired = live + ".old"
        repl.remove(staged)
        repl.remove(retired)
        if sorted(repl.names_in(live)) == list(wanted) and all(
            repl.holds(f"{live}/{name}", data) for name, data in wanted.items()
        ):
            return
        if not repl.exists(self.libraries):
            self._remember("made_libraries", True)
            repl.make_folder(self.libraries)
        repl.make_folder(staged)
        done = 0
        for name, data in wanted.items():
            repl.write(f"{staged}/{name}", data)
            done += len(data)
            progress(done)
        if repl.exists(live):
            repl.rename(live, retired)
        repl.rename(staged, live)
        repl.remove(retired)

    def looks(self) -> bytes | None:
        """The file of the screen's names and colours."""
        return self._repl.read(self._looks_path)

    def install_looks(self, data: bytes) -> None:
        if self.looks() != data:
            self._repl.replace(self._looks_path, data)

    def remove_screen(self) -> None:
        self._repl.remove(self._looks_path)
        self._repl.remove(self._looks_path + ".tmp")
        self._remove_package(SCREEN)

    def _remove_package(self, package: str) -> None:
        for suffix in ("", ".new", ".old"):
            self._repl.remove(f"{self.libraries}/{package}{suffix}")

    def install_main(self, package: str) -> str | None:
        """Returns where the earlier main.py went, if there was one that was not ours."""
        repl = self._repl
        earlier = repl.read(self.main)
        if earlier == our_main(package):
            return None
        backup = None
        if earlier is not None and earlier not in _OUR_MAINS:
            backup = self.main + ".bak"
            number = 1
            while repl.exists(backup) and not repl.holds(backup, earlier):
                number += 1
                backup = f"{self.main}.bak{number}"
            repl.replace(backup, earlier)
            self._remember("main_backup", backup)
        repl.replace(self.main, our_main(package))
        return backup

    def boot_into_main(self) -> None:
        """UIFlow2 shows its menu in place of running main.py, until this key says otherwise."""
        self._repl.run(
            f"{_NVS}\ntry:\n option = nvs.get_u8('boot_option')\nexcept OSError:\n option = 1"
        )
        option = self._repl.value("option")
        if option != _RUN_MAIN:
            self._remember("boot_option", option)
            self._set_boot_option(_RUN_MAIN)

    def uninstall(self) -> list[str]:
        """Returns what the owner should know."""
        repl = self._repl
        notices = []
        if "boot_option" in self._record:
            self._set_boot_option(self._record["boot_option"])
        backup = self._record.get("main_backup")
        has_backup = backup and repl.exists(backup)
        if repl.read(self.main) not in (*_OUR_MAINS, None):
            if used := " and ".join(self.packages_in_main()):
                notices.append(f"main.py is yours and was left. Take {used} out of it.")
            if has_backup:
                notices.append(f"Your earlier main.py is still at {backup}.")
        elif has_backup:
            repl.rename(str(backup), self.main)
        else:
            repl.remove(self.main)
        self.remove_screen()
        self._remove_package(STORE)
        if self._record.get("made_libraries") and not repl.names_in(self.libraries):
            repl.remove(self.libraries)
        self._record = {}
        if len(household := self.characters()) > 1:  # whoever comes back is the only one served
            self.note_departed(household)
        else:
            repl.remove(self._record_path)
        return notices

    def _set_boot_option(self, option: int) -> None:
        self._repl.run(f"{_NVS}; nvs.set_u8('boot_option', {int(option)}); nvs.commit()")

    def _remember(self, key: str, value: object) -> None:
        self._record[key] = value
        self._repl.replace(self._record_path, json.dumps(self._record).encode())
