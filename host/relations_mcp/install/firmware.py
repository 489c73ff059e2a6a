"""What installing changes on a board, step by step, and how each step is taken back.

Every step can be cut short and run again. What was there before is recorded before it changes.
"""

import json
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from .repl import Repl

SERVE = "import relations_store\n\nrelations_store.serve()\n"
MAIN = f"# Written by `relations install`.\n{SERVE}".encode()

_PACKAGE = "relations_store"
_RUN_MAIN = 0
_NVS = "import esp32; nvs = esp32.NVS('uiflow')"


def package_files() -> dict[str, bytes]:
    paths = sorted(files(_PACKAGE).iterdir(), key=lambda path: path.name)
    return {path.name: path.read_bytes() for path in paths if path.name.endswith(".py")}


class Firmware:
    def __init__(self, repl: Repl) -> None:
        self._repl = repl
        # UIFlow2 lists /lib too, but has none.
        self.is_uiflow = "/flash/libs" in repl.value("sys.path")
        version = ".".join(map(str, repl.value("sys.implementation.version[:3]")))
        self.name = f"{'UIFlow2 on ' if self.is_uiflow else ''}MicroPython {version}"
        self._root = "/flash" if self.is_uiflow else ""
        self._libraries = "/flash/libs" if self.is_uiflow else "/lib"
        self.package = f"{self._libraries}/{_PACKAGE}"
        self.main = f"{self._root}/main.py"
        self._record_path = f"{self._root}/relations.installed"
        self._record: dict[str, Any] = json.loads(repl.read(self._record_path) or b"{}")

    def character(self) -> str:
        identity = self._repl.read(f"{self._root}/relations.id") or b""
        return identity.decode(errors="replace").rstrip("\r\n").partition(" ")[2]

    def has_owners_main(self) -> bool:
        """A main.py with code that isn't ours. UIFlow2 ships one that is only a comment."""
        return bool(self._main_code()) and self._repl.read(self.main) != MAIN

    def main_uses_package(self) -> bool:
        return any(_PACKAGE.encode() in word for word in self._main_code())

    def _main_code(self) -> list[bytes]:
        lines = (self._repl.read(self.main) or b"").splitlines()
        return [word for line in lines for word in line.partition(b"#")[0].split()]

    def install_package(self, progress: Callable[[int], object]) -> None:
        """The new code goes beside the old, and takes its place only when all of it is verified."""
        repl, wanted = self._repl, package_files()
        staged, retired = self.package + ".new", self.package + ".old"
        repl.remove(staged)
        repl.remove(retired)
        if sorted(repl.names_in(self.package)) == list(wanted) and all(
            repl.holds(f"{self.package}/{name}", data) for name, data in wanted.items()
        ):
            return
        if not repl.exists(self._libraries):
            self._remember("made_libraries", True)
            repl.make_folder(self._libraries)
        repl.make_folder(staged)
        done = 0
        for name, data in wanted.items():
            repl.write(f"{staged}/{name}", data)
            done += len(data)
            progress(done)
        if repl.exists(self.package):
            repl.rename(self.package, retired)
        repl.rename(staged, self.package)
        repl.remove(retired)

    def install_main(self) -> str | None:
        """Returns where the earlier main.py went, if there was one."""
        repl = self._repl
        earlier = repl.read(self.main)
        if earlier == MAIN:
            return None
        backup = None
        if earlier is not None:
            backup, number = self.main + ".bak", 1
            while repl.exists(backup) and not repl.holds(backup, earlier):
                number += 1
                backup = f"{self.main}.bak{number}"
            repl.replace(backup, earlier)
            self._remember("main_backup", backup)
        repl.replace(self.main, MAIN)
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
        repl, notices = self._repl, []
        if "boot_option" in self._record:
            self._set_boot_option(self._record["boot_option"])
        backup = self._record.get("main_backup")
        has_backup = backup and repl.exists(backup)
        if repl.read(self.main) not in (MAIN, None):
            if self.main_uses_package():
                notices.append(f"main.py is yours and was left. Take {_PACKAGE} out of it.")
            if has_backup:
                notices.append(f"Your earlier main.py is still at {backup}.")
        elif has_backup:
            repl.rename(str(backup), self.main)
        else:
            repl.remove(self.main)
        for suffix in ("", ".new", ".old"):
            repl.remove(self.package + suffix)
        if self._record.get("made_libraries") and not repl.names_in(self._libraries):
            repl.remove(self._libraries)
        repl.remove(self._record_path)
        return notices

    def _set_boot_option(self, option: int) -> None:
        self._repl.run(f"{_NVS}; nvs.set_u8('boot_option', {int(option)}); nvs.commit()")

    def _remember(self, key: str, value: object) -> None:
        self._record[key] = value
        self._repl.replace(self._record_path, json.dumps(self._record).encode())
