"""Codex as a reader, in a home of its own."""

import json
import tomllib
from typing import Any

import tomlkit

from okl.engine.reader.questions import Question
from okl.providers.agents.room import Agent, Room, inert, users_folder, users_settings
from okl.providers.answers import json_objects
from okl.providers.exchange import ModelAway, Reply

_LOGIN_FILES = ("auth.json", ".env")
_KEPT_SETTINGS = (
    "model",
    "model_provider",
    "model_providers",
    "openai_base_url",
    "chatgpt_base_url",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
    "analytics",
)
# Given as options, for which an unknown name is an error.
_FEATURES_OFF = (
    "apps",
    "browser_use",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unified_exec",
    "view_image",
)
_CONFINED: dict[str, Any] = {
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "project_root_markers": [],
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "agents": {"enabled": False},
    "skills": {"include_instructions": False, "bundled": {"enabled": False}},
    "tools": {"experimental_request_user_input": {"enabled": False}, "update_plan": {"enabled": False}},
}
# No option takes away `exec` or `apply_patch`: a model has them because Codex's catalogue says so.
_NO_TOOLS: dict[str, Any] = {
    "shell_type": "disabled",
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "supports_search_tool": False,
    "experimental_supported_tools": [],
}
_NOT_TOOLS = ("agent_message", "reasoning", "error")


def _ask(room: Room, question: Question) -> Reply:
    users = users_folder("CODEX_HOME", ".codex")
    settings = users_settings(users / "config.toml", _KEPT_SETTINGS, tomllib.loads) | _CONFINED
    room.environment["CODEX_HOME"] = str(room.home)
    room.write("config.toml", tomlkit.dumps(settings))
    features = [f"--disable={name}" for name in _FEATURES_OFF]
    with room.lent(users, _LOGIN_FILES):
        settings["model_catalog_json"] = room.write("models.json", _catalogue_without_tools(room, features))
        settings["model_instructions_file"] = room.write("instructions.md", question.instructions)
        room.write("config.toml", tomlkit.dumps(settings))
        arguments = [
            "exec",
            "--strict-config",  # a setting that this version does not know is an error
            "--ephemeral",
            "--skip-git-repo-check",
            "--sandbox=read-only",
            *features,
            "--json",
            f"--output-schema={room.write('schema.json', json.dumps(question.schema))}",
            *room.model_option(),
            "-",
        ]
        done = room.run(arguments, inert(question.data, marks="@$"))  # `$name` pastes in a skill
    events = list(json_objects(done.output))
    end = events[-1] if events else {}
    if done.status or end.get("type") != "turn.completed":
        room.fail(end.get("error", end).get("message") or done.errors)
    items = [event["item"] for event in events if "item" in event]
    if any(item.get("type") not in _NOT_TOOLS for item in items):
        raise ModelAway("This version of Codex cannot be confined: it used a tool.", may_have_cost=True)
    said = [item.get("text", "") for item in items if item["type"] == "agent_message"]
    usage = end.get("usage", {})
    return Reply("\n".join(said), usage.get("input_tokens", 0) + usage.get("output_tokens", 0))


def _catalogue_without_tools(room: Room, features: list[str]) -> str:
    done = room.run(["debug", "models", *features])
    models = next(json_objects(done.output), {}).get("models")
    if done.status or not models:
        room.fail(done.errors)
    return json.dumps({"models": [model | _NO_TOOLS for model in models]})


CODEX = Agent("codex", "Codex", "OpenAI", _ask, unset=("CODEX_SQLITE_HOME", "CODEX_THREAD_ID"))
