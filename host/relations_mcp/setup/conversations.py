"""The conversations that the kit and the dashboard resume, and whether a new one can begin."""

import re
import shutil
import sysconfig
from pathlib import Path

from ..language import _
from ..settings import characters_in, shell_line
from .claude_wrapper import PROGRAM, REAL_CLAUDE
from .edit import Edit, read_text
from .places import Places

_SCHEDULED = ".heartbeat-session-id"
_CHAT = re.compile(r"\.session-id\.\w+")  # one for each of the dashboard's users


def id_files(places: Places, character: str) -> list[Path]:
    paths = sorted((places.characters / character / "state").glob(".*"))
    return [path for path in paths if path.name == _SCHEDULED or _CHAT.fullmatch(path.name)]


def ending(id_file: Path) -> Edit:
    """The id is set aside as a backup, so renaming that resumes the conversation."""
    line = _("end this conversation, so that the next message begins a new one")
    return Edit(id_file, read_text(id_file), None, None, [line])


def has_wrapper(places: Places) -> bool:
    """We can't see the dashboard's environment, so ours stands for it."""
    claude = places.environ.get("CLAUDE_CLI_PATH", "")
    return Path(claude).stem == PROGRAM and bool(shutil.which(claude))


def lacks_wrapper(places: Places) -> bool:
    """Whether the dashboard is in use, and would get an empty reply in a new conversation that has
    a server file."""
    paths = (path for name in characters_in(places.characters) for path in id_files(places, name))
    is_used = places.uses_dashboard or any(path.name != _SCHEDULED for path in paths)
    return is_used and not has_wrapper(places)


def on_wrapper(places: Places) -> list[str]:
    """The fault, and then the line that cures it."""
    if places.is_kit:
        cure = _("Add this line to the kit's .env, and run `docker compose up -d`:")
    else:
        cure = _("Set this where the dashboard starts, and in this shell, and restart it:")
    fault = _(
        "Once a character has a server file, the dashboard's new conversations get an empty "
        "reply: Claude Code takes the message for another file. A small wrapper cures that."
    )
    return [f"{fault} {cure}", *_wrapper_lines(places)]


def _wrapper_lines(places: Places) -> list[str]:
    scripts = sysconfig.get_path("scripts")
    wrapper = shutil.which(PROGRAM, path=scripts) or shutil.which(PROGRAM) or PROGRAM
    lines = [f"CLAUDE_CLI_PATH={shell_line([wrapper])}"]
    claude = places.environ.get("CLAUDE_CLI_PATH") or "claude"
    if claude != "claude" and Path(claude).stem != PROGRAM:
        lines.append(f"{REAL_CLAUDE}={shell_line([claude])}")
    return lines if places.is_kit else [f"export {' '.join(lines)}"]
