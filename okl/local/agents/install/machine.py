"""What this machine's own settings say of each agent: whether it is used, and may run a checkout's hooks."""

import os
import re
import shutil
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from okl.base import jsonc
from okl.local.agents.edits import text_of
from okl.local.agents.hosts import CLAUDE, CODEX, COPILOT, CURSOR, GEMINI, Host

_HOME_VARIABLES = {CLAUDE: "CLAUDE_CONFIG_DIR", CODEX: "CODEX_HOME", COPILOT: "COPILOT_HOME"}
_SIGNS_IN_A_PROJECT = {
    CLAUDE: (".claude", "CLAUDE.md"),
    CODEX: (".codex",),
    GEMINI: (".gemini/settings.json", "GEMINI.md"),
    CURSOR: (".cursor", ".cursorrules"),
    COPILOT: (".github/hooks", ".github/copilot-instructions.md"),
}


def home_of(host: Host) -> Path:
    """Where it keeps the user's settings and conversations."""
    if host is GEMINI:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
    return Path(os.environ.get(_HOME_VARIABLES.get(host, "")) or Path.home() / f".{host.name}")


def is_installed(host: Host) -> bool:
    return bool(shutil.which(host.name)) or home_of(host).is_dir()


def in_use(host: Host, root: Path) -> bool:
    """By this user or, going by the project's files, by a teammate."""
    return is_installed(host) or any((root / sign).exists() for sign in _SIGNS_IN_A_PROJECT[host])


def missing_approval(host: Host, root: Path) -> str:
    """What the user must do before the agent runs this checkout's hooks. Empty if nothing."""
    if host not in _APPROVALS or not is_installed(host):
        return ""
    is_approved, remedy = _APPROVALS[host]
    try:
        return "" if is_approved(root.resolve()) else remedy
    except (ValueError, TypeError, AttributeError, RecursionError):
        return f"{remedy} Its settings in {home_of(host)} cannot be read."


def _codex_approves(root: Path) -> bool:
    """It files each approval under the hook's file, event and position."""
    settings = tomllib.loads(text_of(str(home_of(CODEX) / "config.toml")))
    states = settings.get("hooks", {}).get("state", {})
    approved = [
        key for key, state in states.items() if "trusted_hash" in state and state.get("enabled", True)
    ]
    events = (re.sub(r"\B(?=[A-Z])", "_", hook.name).lower() for hook in CODEX.hooks)
    prefixes = (f"{root / CODEX.hooks_file}:{event}:" for event in events)
    return all(any(key.startswith(prefix) for key in approved) for prefix in prefixes)


def _gemini_trusts(root: Path) -> bool:
    asks = _settings(GEMINI, "settings.json").get("security", {}).get("folderTrust", {}).get("enabled", True)
    if not asks or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    rules = sorted(_settings(GEMINI, "trustedFolders.json").items(), key=lambda rule: -len(rule[0]))
    for folder, level in rules:
        if root.is_relative_to(Path(folder).parent if level == "TRUST_PARENT" else folder):
            return bool(level != "DO_NOT_TRUST")
    return False


def _copilot_trusts(root: Path) -> bool:
    files = (_settings(COPILOT, name) for name in ("config.json", "settings.json"))
    return any(root.is_relative_to(folder) for file in files for folder in file.get("trustedFolders", ()))


def _settings(host: Host, name: str) -> Any:
    return jsonc.loads(text_of(str(home_of(host) / name)))


_APPROVALS: dict[Host, tuple[Callable[[Path], bool], str]] = {
    CODEX: (_codex_approves, "Start `codex` here, trust the project, and approve them in /hooks."),
    GEMINI: (_gemini_trusts, "Start `gemini` here, and trust the folder."),
    COPILOT: (_copilot_trusts, "Start `copilot` here, and trust the folder for future sessions."),
}
