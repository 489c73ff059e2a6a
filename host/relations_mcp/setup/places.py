"""Where Claude Code, the Petit's Docker kit and its dashboard keep their files."""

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
    def fallback(self) -> Path | None:
        """Whence the dashboard takes the servers of a character that has no file of its own. It
        need not exist. None if the dashboard's folder is not to be found."""
        if named := self._named("PROJECT_DIR"):
            return named / SERVERS_FILE
        here = Path.cwd()
        if (here / "petit_app").is_dir():
            return here / SERVERS_FILE
        parents = _KITS_PROJECTS, here, here.parent, self.data.parent, _home()
        folders = [parent / DASHBOARD for parent in parents]
        return next((folder / SERVERS_FILE for folder in folders if folder.is_dir()), None)

    def _named(self, variable: str) -> Path | None:
        value = self.environ.get(variable)
        return Path(value).expanduser().absolute() if value else None


def _home() -> Path:
    try:
        return Path.home()
    except RuntimeError as error:
        raise RelationsError("This user has no home folder. Set HOME.") from error
