"""Our part of Claude Code's settings: the tools that an unattended run may use, the files that
Claude may not open, and the hook that brings the memory to each message."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..language import _
from ..server.tools import TOOLS
from ..settings import Settings
from .edit import Edit, Json, JsonFile, Record, pruned, with_value
from .entry import NAME

EVERYDAY_TOOLS = ("get_relations", "update_relation")
_FORGET = "forget_relation"  # it can't be undone, so it is for the owner to allow

_ALLOW = ("permissions", "allow")
_DENY = ("permissions", "deny")
_HOOKS = ("hooks", "UserPromptSubmit")

_OUR_TOOL = {"type": "mcp_tool", "server": NAME, "tool": "get_relations"}
_HOOK = _OUR_TOOL | {
    "input": {"message": "${prompt}", "conversation": "${session_id}"},
    "timeout": 10,  # seconds, after which the prompt goes on without it
}
_HOOK_IN_RECORD = "hook"


@dataclass
class _Permissions:
    allow: list[Any] = field(default_factory=list)  # Claude skips a rule that is no string
    ask: list[Any] = field(default_factory=list)
    deny: list[Any] = field(default_factory=list)
    additionalDirectories: list[str] = field(default_factory=list)
    defaultMode: str = ""


@dataclass
class _HookGroup:
    hooks: list[Json]


@dataclass
class _Hooks:
    UserPromptSubmit: list[_HookGroup] = field(default_factory=list)


@dataclass
class _Shape:
    """Ours, and the usual others: for one value of a wrong type, Claude ignores the whole file."""

    permissions: _Permissions = field(default_factory=_Permissions)
    hooks: _Hooks = field(default_factory=_Hooks)
    disableAllHooks: bool = False
    env: Json = field(default_factory=dict)
    model: str = ""
    cleanupPeriodDays: float = 0
    enableAllProjectMcpServers: bool = False
    includeCoAuthoredBy: bool = False


class ClaudeSettings:
    """The user's `settings.json`, or one in a folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = JsonFile(path)
        self._held = self._file.check(_Shape)

    @property
    def has_hook(self) -> bool:
        groups = self._held.hooks.UserPromptSubmit
        return any(_is_our_hook(hook) for group in groups for hook in group.hooks)

    @property
    def disables_hooks(self) -> bool:
        return self._held.disableAllHooks

    @property
    def hook_folders(self) -> list[Path]:
        """Those that setup has given the hook, on any of its runs."""
        return [Path(folder) for folder in (self._file.record or Record()).hook_folders]

    def not_allowed(self, server: str = NAME) -> list[str]:
        tools = [tool for tool in TOOLS if tool != _FORGET]
        return [tool for tool in tools if not self._allows(server, tool)]

    def not_denied(self, household: Iterable[Settings]) -> list[str]:
        rules = dict.fromkeys(rule for settings in household for rule in _deny_rules(settings))
        return [rule for rule in rules if rule not in self._held.permissions.deny]

    def overruled(self, server: str = NAME) -> list[str]:
        """What to say of the owner's own rules, which beat `allow`."""
        permissions = self._held.permissions
        remarks = []
        for kind, rules in (("deny", permissions.deny), ("ask", permissions.ask)):
            if tools := [tool for tool in EVERYDAY_TOOLS if _covers(rules, server, tool)]:
                remarks.append(
                    f'{self.path} has {" and ".join(tools)} under "{kind}", so scheduled runs and '
                    "the dashboard's chats are refused. Take that rule out, unless you mean it."
                )
        return remarks

    def too_wide(self, server: str = NAME) -> list[str]:
        """A rule for the whole server was harmless with the original's three tools."""
        stricter = self._held.permissions.ask + self._held.permissions.deny
        if not self._allows(server, _FORGET) or _covers(stricter, server, _FORGET):
            return []
        return [
            f"A rule in {self.path} lets Claude use {_FORGET} without asking, and that can't be "
            f'undone. To be asked, put mcp__{server}__{_FORGET} under "ask".'
        ]

    def completed(
        self, household: Iterable[Settings], *, with_hook: bool, hook_folders: Sequence[Path]
    ) -> Edit | None:
        """For the user's settings. Their record also lists the folders that get the hook."""
        content = self._file.content
        added = []
        lines = []
        if tools := self.not_allowed():
            rules = [f"mcp__{NAME}__{tool}" for tool in tools]
            content = with_value(content, _ALLOW, self._held.permissions.allow + rules)
            added += rules
            lines.append(_("allow %(tools)s", tools=", ".join(tools)))
        if rules := self.not_denied(household):
            content = with_value(content, _DENY, self._held.permissions.deny + rules)
            added += rules
            lines.append(_("keep Claude's own file tools away from the memories:"))
            lines += [f"  {rule}" for rule in rules]
        if with_hook and not self.has_hook:
            content = self._with_hook(content)
            added.append(_HOOK_IN_RECORD)
            lines.append(_("add a hook that brings the memory to each message"))
        folders = list(dict.fromkeys([*self.hook_folders, *hook_folders]))
        if not lines and folders == self.hook_folders:
            return None
        lines = lines or [_("note, in the record beside it, which folders have the hook")]
        return self._adding(content, lines, added, hook_folders=list(map(str, folders)))

    def hooked(self) -> Edit | None:
        """For a folder's settings."""
        if self.has_hook:
            return None
        lines = [
            _("add a hook that brings the memory to each message"),
            _("(only for runs that start in this folder; Claude Code elsewhere is left as it is)"),
        ]
        return self._adding(self._with_hook(self._file.content), lines, [_HOOK_IN_RECORD])

    def taken_back(self) -> Edit | None:
        if not (record := Record.of(self.path)):
            return None
        content = self._file.content
        lines = []
        for keys in (_ALLOW, _DENY):
            rules = self._file.at(keys, list)
            if ours := [rule for rule in rules if rule in record.added]:
                content = with_value(content, keys, [rule for rule in rules if rule not in ours])
                lines += [_("take out the rule %(rule)s", rule=rule) for rule in ours]
        if _HOOK_IN_RECORD in record.added and self.has_hook:
            content = self._without_hook(content)
            lines.append(_("take out the hook"))
        holders = [_ALLOW, _DENY, _HOOKS]
        return self._file.taking_back(pruned(content, holders), record, lines, holders)

    def unhooked(self) -> Edit | None:
        """The rules stay, and the record with them."""
        record = self._file.record
        if not record or _HOOK_IN_RECORD not in record.added or not self.has_hook:
            return None
        content = pruned(self._without_hook(self._file.content), [_HOOKS])
        return replace(self._file.adding(content, [_("take out the hook")]), keeps_old=False)

    def _allows(self, server: str, tool: str) -> bool:
        """Claude skips an `allow` whose `*` stands for a server's name."""
        rules = self._held.permissions.allow
        return _covers([r for r in rules if str(r).startswith(f"mcp__{server}")], server, tool)

    def _with_hook(self, content: Json) -> Json:
        return with_value(content, _HOOKS, [*self._file.at(_HOOKS, list), {"hooks": [_HOOK]}])

    def _without_hook(self, content: Json) -> Json:
        groups = []
        for group in self._file.at(_HOOKS, list):
            others = [hook for hook in group["hooks"] if not _is_our_hook(hook)]
            if others or not group["hooks"]:
                groups.append(group | {"hooks": others})
        return with_value(content, _HOOKS, groups)

    def _adding(self, content: Json, lines: list[str], added: list[str], **more: Any) -> Edit:
        earlier = (self._file.record or Record()).added
        return self._file.adding(content, lines, added=list(dict.fromkeys(earlier + added)), **more)


def _is_our_hook(hook: Json) -> bool:
    return _OUR_TOOL.items() <= hook.items()


def _covers(rules: list[Any], server: str, tool: str) -> bool:
    """A rule names the whole server, one tool, or several with a `*`."""
    whole = f"mcp__{server}"
    return any(rule == whole or fnmatchcase(f"{whole}__{tool}", str(rule)) for rule in rules)


def _deny_rules(settings: Settings) -> list[str]:
    """Denying Read also stops Grep, Write and Edit. The last `*` covers what lies beside a copy."""
    folders = dict.fromkeys([settings.characters_dir, settings.characters_dir.resolve()])
    rules = [f"Read({_pattern(folder)}/*/data/relations.json*)" for folder in folders]
    usual = settings.characters_dir.resolve() / settings.character / "data" / "relations.json"
    if (real := settings.copy_path.resolve()) != usual:
        rules.append(f"Read({_pattern(real)}*)")
    return rules


def _pattern(path: Path) -> str:
    """Claude writes an absolute path as //data/… or //c/Users/…, and reads it as git's ignores."""
    posix = re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", path.as_posix())
    return "/" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", posix)
