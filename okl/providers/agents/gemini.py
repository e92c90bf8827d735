"""Gemini CLI as a reader, in a home of its own."""

import json
from pathlib import Path
from typing import Any

from okl.engine.reader.questions import Question
from okl.providers.agents.room import Agent, Room, inert, users_folder, users_settings, with_schema
from okl.providers.answers import json_objects
from okl.providers.exchange import Reply

_LOGIN_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
_CONFINED: dict[str, Any] = {
    "tools": {"core": []},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "context": {"fileName": "okl-reads-no-file", "includeDirectoryTree": False, "memoryBoundaryMarkers": []},
    "experimental": {"enableAgents": False},
    "general": {"enableAutoUpdate": False},
}
_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


def _ask(room: Room, question: Question) -> Reply:
    users = users_folder("GEMINI_CLI_HOME", "") / ".gemini"
    room.write(".gemini/settings.json", json.dumps(_settings(users / "settings.json")))
    _lend_variables(room, users)
    room.environment["GEMINI_CLI_HOME"] = str(room.home)
    room.environment["GEMINI_SYSTEM_MD"] = room.write("instructions.md", with_schema(question))
    arguments = [
        "--skip-trust",
        "--extensions=none",
        "--allowed-mcp-server-names=none",
        f"--policy={room.write('deny.toml', _DENY_ALL)}",
        "--output-format=json",
        *room.model_option(),
    ]
    with room.lent(users, _LOGIN_FILES, under=".gemini"):
        done = room.run(arguments, inert(question.data))
    results = [each for each in json_objects(done.errors + done.output) if "session_id" in each]
    result = results[-1] if results else {}
    if done.status or "error" in result or "response" not in result:
        room.fail(result.get("error", {}).get("message") or done.errors or done.output)
    models = result.get("stats", {}).get("models", {}).values()
    return Reply(result["response"], sum(model.get("tokens", {}).get("total", 0) for model in models))


def _settings(path: Path) -> dict[str, Any]:
    users = users_settings(path, ("security", "model", "privacy"))
    model = users.get("model", {})
    name = model.get("name") if isinstance(model, dict) else model
    return _CONFINED | {
        "security": {"auth": users.get("security", {}).get("auth", {})},
        "privacy": users.get("privacy", {}),
        # A long list of like entries is an answer, not a loop.
        "model": {"disableLoopDetection": True} | ({"name": name} if name else {}),
    }


def _lend_variables(room: Room, users: Path) -> None:
    """A key may be in the user's `.env`. Gemini takes the nearest such file, which must not be a stranger's."""
    found = [path for path in (users / ".env", users.parent / ".env") if path.is_file()]
    (room.folder / ".gemini").mkdir()
    for path in (room.folder / ".gemini/.env", room.folder / ".env"):
        path.write_bytes(found[0].read_bytes() if found else b"")


GEMINI = Agent(
    "gemini",
    "Gemini CLI",
    "Google",
    _ask,
    unset=("GEMINI_CLI_IDE_", "GEMINI_SANDBOX", "GEMINI_WRITE_SYSTEM_MD"),
)
