"""okl's entries in each host's settings, as changes to parsed values."""

import re
from collections.abc import Iterator
from typing import Any

from okl.local.agents.hosts import BEFORE_TOOL, CLAUDE, CODEX, COPILOT, CURSOR, GEMINI, SUBFOLDER, Hook, Host

Settings = dict[str, Any]

_HOST_TIMEOUT_SECONDS = 10  # only a backstop: the hook keeps its own, shorter deadline
_OUR_COMMAND = re.compile(r"(?:^|[\s/\\])okl(?:\.exe)?[\"']? hook (?:claude|codex|gemini|cursor|copilot)\b")
_VERSIONED = (CURSOR, COPILOT)
_VARIABLES = ["OKL_HOME", "OKL_URL", "OKL_TOKEN", "OKL_REPO"]
# Gemini CLI withholds a token from servers, and in GitHub Actions every variable, unless the settings name it.
_FOR_GEMINI = {name: f"${{{name}:-}}" for name in [*_VARIABLES, "OKL_HOOK_SECONDS", "XDG_DATA_HOME"]}


def add_hooks(settings: Settings, host: Host, lines: dict[str, str]) -> None:
    """`lines` has each event's command. One that is there stays, since its owner may have adapted it."""
    if host in _VERSIONED:
        settings.setdefault("version", 1)
    for hook in host.hooks:
        if not any(commands(settings, hook)):
            _section(_section(settings, "hooks", {}), hook.name, []).append(
                _entry(host, hook, lines[hook.name])
            )
        for handler in _our_handlers(settings, hook) if host is GEMINI else ():
            _pass_variables(handler)
            if handler.get("command") == "okl hook gemini":  # as an earlier okl wrote it
                handler["command"] = command_for(host, hook)


def copy_hooks(settings: Settings, host: Host, lines: dict[str, str]) -> None:
    """A host runs a command once, however many of its files have it, so a copy must follow its original."""
    add_hooks(settings, host, lines)
    for hook in host.hooks:
        for handler in _our_handlers(settings, hook):
            handler["command"] = lines[hook.name]


def remove_hooks(settings: Settings, host: Host) -> None:
    events = _section(dict(settings), "hooks", {})
    for name, entries in list(events.items()):
        if isinstance(entries, list) and (kept := _without_ours(entries)) != entries:
            events[name] = kept
            _drop_if_empty(events, name)
            _drop_if_empty(settings, "hooks")
    if host in _VERSIONED and list(settings) == ["version"]:
        settings.clear()


def commands(settings: Settings, hook: Hook) -> Iterator[str]:
    """The okl commands that a host runs for this event."""
    return filter(None, map(_our_command, _our_handlers(settings, hook)))


def _our_handlers(settings: Settings, hook: Hook) -> Iterator[Settings]:
    events = _section(dict(settings), "hooks", {})
    for entry in _section(dict(events), hook.name, []):
        yield from filter(_our_command, _handlers(entry) or [entry])


def _pass_variables(entry: Settings) -> None:
    variables = _section(entry, "env", {})
    variables.update(_FOR_GEMINI | variables)


def add_server(settings: Settings, host: Host) -> None:
    server: Settings = {"command": "okl", "args": ["mcp"]}
    if host is CURSOR:  # starts servers outside the project
        server["args"] += ["--folder", "${workspaceFolder}"]
    if host is CODEX:  # passes on only the variables named here
        server["env_vars"] = list(_VARIABLES)
    server = _section(settings, _servers_key(host), {}).setdefault("okl", server)
    if host is GEMINI and isinstance(server, dict):
        _pass_variables(server)


def has_server(settings: Settings, host: Host) -> bool:
    return "okl" in _section(dict(settings), _servers_key(host), {})


def remove_server(settings: Settings, host: Host) -> None:
    if _section(dict(settings), _servers_key(host), {}).pop("okl", None) is not None:
        _drop_if_empty(settings, _servers_key(host))


def _servers_key(host: Host) -> str:
    return "mcp_servers" if host is CODEX else "mcpServers"


def command_for(host: Host, hook: Hook, in_subfolders: bool = False) -> str:
    command = f"okl hook {host.name}" + f" {SUBFOLDER}" * in_subfolders
    if host is COPILOT:  # its payloads do not name their event
        command += f" {hook.name}"
    # On a machine without okl, Gemini CLI would refuse every prompt, and Copilot, which runs both files, every edit.
    if host is GEMINI or (hook.moment == BEFORE_TOOL and host in (CLAUDE, COPILOT)):
        command += "; exit 0"
    return command


def lines_for(host: Host, present: dict[str, str]) -> dict[str, str]:
    """The command for each event. A new event's is run as the others are, such as with `uv run`."""
    launcher = next((line.partition(f" hook {host.name}")[0] for line in present.values()), "okl")
    return {
        hook.name: launcher + command_for(host, hook).removeprefix("okl") for hook in host.hooks
    } | present


def _entry(host: Host, hook: Hook, command: str) -> Settings:
    matcher = {"matcher": hook.matcher} if hook.matcher else {}
    if host is CURSOR:
        return {**matcher, "command": command, "timeout": _HOST_TIMEOUT_SECONDS}
    handler: Settings = {"type": "command", "command": command, "timeout": _HOST_TIMEOUT_SECONDS}
    if host is COPILOT:
        shells = {"bash": command, "powershell": command}
        return {**matcher, "type": "command", **shells, "timeoutSec": _HOST_TIMEOUT_SECONDS}
    if host is GEMINI:
        handler |= {"name": "okl", "timeout": _HOST_TIMEOUT_SECONDS * 1000}
    return {**matcher, "hooks": [handler]}


def _handlers(entry: Any) -> list[Any]:
    return entry["hooks"] if isinstance(entry, dict) and isinstance(entry.get("hooks"), list) else []


def _our_command(handler: Any) -> str | None:
    command = handler.get("command") or handler.get("bash") if isinstance(handler, dict) else None
    return command if isinstance(command, str) and _OUR_COMMAND.search(command) else None


def _without_ours(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if handlers := _handlers(entry):
            if theirs := _without_ours(handlers):
                kept.append({**entry, "hooks": theirs})
        elif not _our_command(entry):
            kept.append(entry)
    return kept


def _section(parent: Settings, key: str, empty: Settings | list[Any]) -> Any:
    if parent.get(key) is None:
        parent[key] = empty
    if not isinstance(parent[key], type(empty)):
        raise ValueError(f'"{key}" should be {"a list" if empty == [] else "an object"}')
    return parent[key]


def _drop_if_empty(parent: Settings, key: str) -> None:
    if not parent[key]:
        del parent[key]
