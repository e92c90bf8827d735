"""Claude Code as a reader. It keeps its own home, to which its keychain entry is tied; options shut the rest out."""

import json

from okl.engine.reader.questions import BadAnswer, Question
from okl.providers.agents.room import Agent, Room, inert, users_folder, users_settings
from okl.providers.answers import json_objects
from okl.providers.exchange import Reply

_CONFINED = (
    "--tools=",
    "--safe-mode",  # no CLAUDE.md, memory, skills, plugins or hooks
    "--restricted",  # no settings files
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
)
_KEPT_SETTINGS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "env", "model")
_COUNTED = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def _ask(room: Room, question: Question) -> Reply:
    settings = users_settings(users_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json", _KEPT_SETTINGS)
    room.environment["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"
    arguments = [
        "--print",
        *_CONFINED,
        "--output-format=json",
        f"--settings={room.write('settings.json', json.dumps(settings))}",
        f"--system-prompt-file={room.write('instructions.md', question.instructions)}",
        f"--json-schema={json.dumps(question.schema)}",
        *room.model_option(),
    ]
    done = room.run(arguments, inert(question.data))
    result = next((each for each in json_objects(done.output) if each.get("type") == "result"), {})
    if result.get("subtype") == "error_max_structured_output_retries":
        raise BadAnswer("Claude Code's answers did not fit the schema.")
    if done.status or not result or result.get("is_error"):
        room.fail(str(result.get("result") or result.get("errors") or done.errors or done.output))
    answer = result.get("structured_output")  # which can be missing even on success
    tokens = sum(result.get("usage", {}).get(kind) or 0 for kind in _COUNTED)
    return Reply(result.get("result") or "" if answer is None else json.dumps(answer), tokens)


CLAUDE = Agent("claude", "Claude Code", "Anthropic", _ask, unset=("CLAUDECODE", "CLAUDE_CODE_SSE_PORT"))
