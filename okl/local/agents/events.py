"""One view of the payloads that the different hosts send to a hook."""

from __future__ import annotations

import json
import os
import re

from okl.local.agents.edits import FileEdit, edits_of, target_of
from okl.local.agents.hosts import AFTER_TOOL, BEFORE_TOOL, CLAUDE, CODEX, COPILOT, CURSOR, TOOL_FAILED, Host
from okl.local.agents.own_words import is_okls, persons_part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_READ_TOOLS = {"read", "read_file", "view"}
_EDIT_TOOLS = {
    "edit",
    "multiedit",
    "write",
    "apply_patch",
    "write_file",
    "replace",
    "create",
    "str_replace_editor",
}
_SHELL_TOOLS = {"bash", "shell", "powershell", "run_shell_command"}
_BACKGROUND_TOOLS = {"read_bash", "write_bash", "read_powershell", "write_powershell", "taskoutput"}

# Patterns are compiled on use, as most events need none of them.
_EXIT_CODE = r"(?im)^(?:exit code:?|process exited with code|<.{0,200} with exit code) (-?\d+)"
_INTERRUPTED = (
    r"(?im)^(?:command (?:was )?(?:cancell?ed|aborted)|aborted by user|\[request interrupted"
    r"|KeyboardInterrupt$)"
)
_FAILURE_LINE = (
    r"(?m)^(?:Output: )?(?:Traceback \(most recent|FAIL(?:ED)?\b|--- FAIL|npm (?:ERR!|error)|panic: "
    r"|make\S{0,9} \*\*\* |(?i:error|fatal)(?:\[\w+\])?: |\w*Error: |\S{1,300}[:)] (?:fatal )?error\b)"
)
_ONLY_READS = (
    r"\s*(?:cat|sed|head|tail|nl|rg|grep|ls|find|echo|cd|wc|sort|git (?:diff|show|log|grep))(?:\s|$)"
)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_SIGINT_STATUS = "130"
_OUTPUT_HEAD, _OUTPUT_TAIL = 4_000, 28_000


class Event:
    def __init__(self, wired_as: Host, payload: dict[str, Any], name: str = "") -> None:
        self._payload = payload
        self.host = _sender(payload) if wired_as is CLAUDE else wired_as
        self.name = name or self._text("hook_event_name")
        self.hook = self.host.hook_for(self.name)
        self.moment = self.hook.moment if self.hook else ""
        self.conversation = self._text("conversation_id", "session_id", "sessionId")
        self.subagent = self._text("agent_id")
        prompt = self._text("prompt").encode(errors="replace").decode()  # hosts cut emoji in half
        self.prompt = persons_part(prompt)
        self.echoes_okl = not self.prompt and is_okls(prompt)
        self.borrowed = self.host is not wired_as
        self.resumed = self._text("source") == "resume"
        self.folder = self._text("cwd") or next(iter(payload.get("workspace_roots") or []), os.getcwd())
        self.transcript = self._text("transcript_path")
        self._tool = self._text("tool_name", "toolName").lower()

    def target(self) -> str:
        """The one file that the tool reads or edits, if any."""
        return target_of(self._arguments(), self.folder) if self._tool in _READ_TOOLS | _EDIT_TOOLS else ""

    def file_read(self) -> str:
        return self.target() if self._tool in _READ_TOOLS else ""

    def command(self) -> str:
        return str(self._arguments().get("command", ""))[:_OUTPUT_HEAD] if self._tool in _SHELL_TOOLS else ""

    def edits(self) -> list[FileEdit]:
        if self.moment != BEFORE_TOOL or self._tool not in _EDIT_TOOLS:
            return []
        return edits_of(self._arguments(), self.folder)

    def failure(self) -> str:
        """What a command printed, if it failed by itself."""
        if self._tool not in _SHELL_TOOLS | _BACKGROUND_TOOLS or self.moment not in (AFTER_TOOL, TOOL_FAILED):
            return ""
        if self._payload.get("is_interrupt") or self._text("failure_type") == "permission_denied":
            return ""
        output = self._output()
        if len(output) > _OUTPUT_HEAD + _OUTPUT_TAIL:
            output = f"{output[:_OUTPUT_HEAD]}\n{output[-_OUTPUT_TAIL:]}"
        statuses = re.findall(_EXIT_CODE, output)
        if _SIGINT_STATUS in statuses or re.search(_INTERRUPTED, output):
            return ""
        if self.moment == TOOL_FAILED or (statuses and statuses[-1] != "0"):
            return output
        return output if self._hides_status(bool(statuses)) and re.search(_FAILURE_LINE, output) else ""

    def interrupted(self) -> bool:
        """Whether the user stopped the turn."""
        return self._text("status") not in ("", "completed")

    def _hides_status(self, is_given: bool) -> bool:
        """Codex passes on no exit status, and that of `make | tail` is only the last command's."""
        command = re.sub(_QUOTED, "", self.command()).strip()
        parts = re.split(r"\|\|?|;|\n", command)
        hidden = parts if self.host is CODEX and not is_given else parts[:-1]
        return any(not re.match(_ONLY_READS, step) for part in hidden for step in part.split("&&") if step)

    def _text(self, *names: str) -> str:
        return next((found for name in names if isinstance(found := self._payload.get(name), str)), "")

    def _structure(self, *names: str) -> dict[str, Any] | str:
        """Some hosts send an object, some its JSON, and some plain text."""
        value = next((self._payload[name] for name in names if self._payload.get(name)), "")
        try:
            parsed = json.loads(value) if isinstance(value, str) else value
        except ValueError:
            parsed = None
        return parsed if isinstance(parsed, dict) else str(value)

    def _arguments(self) -> dict[str, Any]:
        arguments = self._structure("tool_input", "toolArgs")
        return arguments if isinstance(arguments, dict) else {"input": arguments}

    def _output(self) -> str:
        if self.moment == TOOL_FAILED:
            return self._text("error", "error_message")
        result = self._structure("tool_response", "tool_output", "toolResult", "tool_result")
        if isinstance(result, str):
            return result
        if isinstance(task := result.get("task"), dict):  # one of Claude Code's background commands
            result = task
        parts = ("llmContent", "textResultForLlm", "text_result_for_llm", "output", "stdout", "stderr")
        lines = [result[part] for part in parts if isinstance(result.get(part), str)]
        lines += [f"Exit code {result[part]}" for part in ("exitCode", "exit_code") if result.get(part)]
        return "\n".join(lines)


def _sender(payload: dict[str, Any]) -> Host:
    """Cursor and Copilot also run the hooks in Claude Code's settings, with payloads of their own."""
    if "cursor_version" in payload:
        return CURSOR
    return COPILOT if "timestamp" in payload and "permission_mode" not in payload else CLAUDE
