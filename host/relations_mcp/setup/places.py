"""Where Claude Code, the Petit's Docker kit and its dashboard keep their files."""

import os
from collections.abc import Mapping
from pathlib import Path

from ..model.errors import RelationsError
from ..settings import characters_dir, characters_in, data_dir

SERVERS_FILE = "autonomous-mcp.json"
DASHBOARD = "m5-petit-app"
_KITS_PROJECTS = Path("/opt/petit/repos")


class Places:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self.data = data_dir(environ)
        self.characters = characters_dir(environ)
        self.extensions = self._named("PETIT_APP_EXTENSIONS_DIR") or self.data / "app_extensions"

    @property
    def claude_settings(self) -> Path:
        return (self._named("CLAUDE_CONFIG_DIR") or _home() / ".claude") / "settings.json"

    @property
    def claude_servers(self) -> Path:
        return (self._named("CLAUDE_CONFIG_DIR") or _home()) / ".claude.json"

    @property
    def is_petit_home(self) -> bool:
        names = characters_in(self.characters)
        return bool(names) and (self.has_dashboard_users or any(map(self.is_petit, names)))

    def is_petit(self, character: str) -> bool:
        """Whether someone made its folder. One that a server made holds a memory and no more."""
        folder = self.characters / character
        held = {path.name for path in folder.glob("[!.]*")}
        is_only_a_memory = bool(held) and held <= {"data", "relations.json"}
        return folder.is_dir() and not is_only_a_memory

    def servers_of(self, character: str) -> Path:
        return self.characters / character / "config" / SERVERS_FILE

    @property
    def has_dashboard_users(self) -> bool:
        return (self.data / "users.json").exists()

    @property
    def uses_dashboard(self) -> bool:
        return self.has_dashboard_users or self.extensions.is_dir()

    @property
    def is_kit(self) -> bool:
        """Whether this is the Docker kit, whose Claude Code serves the characters alone."""
        return _KITS_PROJECTS.is_dir()

    @property
    def time_zone(self) -> dict[str, str]:
        """As a variable for an entry, since a server may not inherit it from Claude."""
        return {"TZ": self.environ["TZ"]} if self.environ.get("TZ") else {}

    @property
    def dashboard(self) -> Path | None:
        """Its folder, from which it starts Claude. None if that is not to be found."""
        here = Path.cwd()
        named = [self._named("PROJECT_DIR"), here if (here / "petit_app").is_dir() else None]
        parents = _KITS_PROJECTS, here, here.parent, self.data.parent, _home()
        folders = [*filter(None, named), *(parent / DASHBOARD for parent in parents)]
        return next(filter(Path.is_dir, folders), None)

    @property
    def starting_folders(self) -> list[Path]:
        """Where a character's runs may start: the dashboard's folder, and the current one."""
        dashboard = self.dashboard if self.is_petit_home else None
        folders = filter(None, [dashboard, Path.cwd()])
        return list(dict.fromkeys(folder.resolve() for folder in folders))

    @property
    def fallbacks(self) -> list[Path]:
        """Whence those runs take the servers of a character that has no file of its own."""
        paths = (folder / SERVERS_FILE for folder in self.starting_folders)
        return [path for path in paths if os.path.lexists(path)]

    def _named(self, variable: str) -> Path | None:
        value = self.environ.get(variable)
        return Path(value).expanduser().absolute() if value else None


def local_settings(folder: Path) -> Path:
    """Claude Code's, for the runs that start in that folder."""
    return folder / ".claude" / "settings.local.json"


def _home() -> Path:
    try:
        return Path.home()
    except RuntimeError as error:
        raise RelationsError("This user has no home folder. Set HOME.") from error
