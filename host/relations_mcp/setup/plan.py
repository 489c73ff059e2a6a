"""What setup would change on this computer. Making a plan changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..language import _
from ..model.errors import RelationsError
from ..settings import characters_in
from . import conversations
from .claude_settings import ClaudeSettings
from .edit import Edit, Record, record_path
from .entry import ServerEntry, is_the_original
from .extension import remove_extension
from .places import Places, local_settings
from .servers import ServerFile, replaced_in


@dataclass
class Plan:
    places: Places
    edits: list[Edit] = field(default_factory=list)
    entries: dict[Path, ServerEntry] = field(default_factory=dict)  # each file's, once it is done
    upgraded: dict[Path, str] = field(default_factory=dict)  # whose entry was an older server's
    remarks: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add(self, edit: Edit | None) -> None:
        if edit:
            self.edits.append(edit)

    @property
    def changes_a_server(self) -> bool:
        return any(edit.path in self.entries for edit in self.edits)

    def ask_for_wrapper(self) -> None:
        remark = "\n\n  ".join(conversations.on_wrapper(self.places)) + "\n"
        if remark not in self.remarks:
            self.remarks.append(remark)

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """One file that can't be changed doesn't keep the others from it."""
        try:
            yield
        except RelationsError as error:
            self.failures.append(str(error))


def plan_removal(places: Places, character: str | None) -> Plan:
    """For one character, what the others still need stays."""
    plan = Plan(places)
    paths = [places.servers_of(name) for name in characters_in(places.characters)]
    paths += [places.characters / name / ".mcp.json" for name in characters_in(places.characters)]
    paths += [places.claude_servers, Path.cwd() / ".mcp.json"]
    paths = list(dict.fromkeys(paths))
    leaving = [places.servers_of(character)] if character and places.is_petit_home else paths
    restored: list[ServerEntry] = []
    for path in leaving:
        with plan.going_on():
            if record := Record.of(path):
                plan.add(ServerFile(path, record.keys).unregister(record))
                restored += replaced_in(record).values()
    if not any(record_path(path).exists() for path in paths if path not in leaving):
        _remove_local_hooks(plan)
        with plan.going_on():
            plan.add(ClaudeSettings(places.claude_settings).taken_back())
        with plan.going_on():
            plan.add(remove_extension(places))
        if conversations.has_wrapper(places):
            remark = _(
                "CLAUDE_CLI_PATH still names relations-claude. Take that line out before you "
                "uninstall this program, or the dashboard can't start Claude."
            )
            plan.remarks.append(remark)
    elif any(map(is_the_original, restored)):  # it would answer the hook with every secret
        _remove_local_hooks(plan)
        with plan.going_on():
            plan.add(ClaudeSettings(places.claude_settings).unhooked())
    return plan


def end_conversations(plan: Plan, characters: list[str]) -> None:
    if conversations.lacks_wrapper(plan.places):
        plan.ask_for_wrapper()
        plan.failures.append(_("No conversation was ended, since the wrapper is not in effect."))
        return
    paths = [path for name in characters for path in conversations.id_files(plan.places, name)]
    for path in paths:
        with plan.going_on():
            plan.add(conversations.ending(path))
    if not paths:
        plan.remarks.append(_("No conversation is being resumed, so there is none to end."))


def _remove_local_hooks(plan: Plan) -> None:
    folders = plan.places.starting_folders
    with plan.going_on():
        folders += map(Path, (Record.of(plan.places.claude_settings) or Record()).hook_folders)
    for path in map(local_settings, dict.fromkeys(folders)):
        if record_path(path).exists():
            with plan.going_on():
                plan.add(ClaudeSettings(path).taken_back())
