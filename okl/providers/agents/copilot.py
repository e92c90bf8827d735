"""Copilot CLI as a reader, in a home of its own."""

import json
from pathlib import Path

from okl.engine.reader.questions import Question
from okl.providers.agents.room import Agent, Room, inert, users_folder, users_settings, with_schema
from okl.providers.answers import json_objects
from okl.providers.exchange import Reply

_CONFINED = (
    "--available-tools=none",
    "--disable-builtin-mcps",
    "--no-custom-instructions",
    "--no-ask-user",
    "--no-remote-export",
    "--no-auto-update",
)
_SETTINGS = {"disableAllHooks": True, "memory": False, "ide": {"autoConnect": False}}
# Who is logged in. The token is in the system's keychain, or here where there is none.
_LOGIN_STATE = ("lastLoggedInUser", "loggedInUsers", "authTokens", "copilotTokens")


def _ask(room: Room, question: Question) -> Reply:
    users = users_folder("COPILOT_HOME", ".copilot")
    room.write("config.json", json.dumps(users_settings(users / "config.json", _LOGIN_STATE)))
    room.write("settings.json", json.dumps(users_settings(users / "settings.json", ("model",)) | _SETTINGS))
    room.environment["COPILOT_HOME"] = str(room.home)
    usage = room.write("usage.json", "")
    arguments = [*_CONFINED, "--output-format=json", f"--usage-output-file={usage}", *room.model_option()]
    done = room.run(arguments, inert(f"{with_schema(question)}\n\nThe user message:\n{question.data}"))
    last = {event.get("type"): event.get("data", {}) for event in json_objects(done.output)}
    if done.status or "assistant.message" not in last:
        room.fail(last.get("session.error", {}).get("message") or done.errors)
    return Reply(last["assistant.message"].get("content", ""), _tokens(Path(usage)))


def _tokens(report: Path) -> int:
    models = next(json_objects(report.read_text(encoding="utf-8")), {}).get("modelMetrics", {}).values()
    return sum(
        model.get("usage", {}).get(kind, 0) for model in models for kind in ("inputTokens", "outputTokens")
    )


COPILOT = Agent(
    "copilot",
    "Copilot CLI",
    "GitHub",
    _ask,
    unset=(
        "COPILOT_ALLOW_ALL",
        "COPILOT_CUSTOM_INSTRUCTIONS_DIRS",
        "COPILOT_SKILLS_DIRS",
        "GITHUB_COPILOT_PROMPT_MODE",
    ),
)
