import json

import pytest

from okl.local.agents.events import Event
from okl.local.agents.hosts import CLAUDE, CODEX, COPILOT, CURSOR, GEMINI

ERROR = "ModuleNotFoundError: No module named 'shop'"


def failure(host, name, tool, command="pytest", **fields):
    return Event(host, {"tool_name": tool, "tool_input": {"command": command}, **fields}, name).failure()


@pytest.mark.parametrize(
    ("host", "name", "tool", "fields"),
    [
        (CLAUDE, "PostToolUseFailure", "Bash", {"error": f"Exit code 1\n{ERROR}"}),
        (CODEX, "PostToolUse", "Bash", {"tool_response": f"Process exited with code 1\nOutput:\n{ERROR}"}),
        (CODEX, "PostToolUse", "Bash", {"tool_response": ERROR}),
        (
            CLAUDE,
            "PostToolUse",
            "Bash",
            {"tool_response": {"stdout": ERROR}, "command": "cd a && make | tail"},
        ),
        (CLAUDE, "PostToolUse", "Bash", {"tool_response": {"stderr": ERROR}, "command": "make; echo $?"}),
        (GEMINI, "AfterTool", "run_shell_command", {"tool_response": ERROR, "command": "make || true"}),
        (
            GEMINI,
            "AfterTool",
            "run_shell_command",
            {"tool_response": {"llmContent": f"{ERROR}\nExit Code: 2"}},
        ),
        (CURSOR, "postToolUse", "Shell", {"tool_output": json.dumps({"exitCode": 1, "stdout": ERROR})}),
        (CURSOR, "postToolUseFailure", "Shell", {"error_message": ERROR, "failure_type": "error"}),
        (
            COPILOT,
            "postToolUse",
            "bash",
            {"toolResult": {"textResultForLlm": f"{ERROR}\n<exited with exit code 1>"}},
        ),
    ],
)
def test_each_hosts_failed_command_is_seen(host, name, tool, fields):
    assert ERROR in failure(host, name, tool, **fields)


@pytest.mark.parametrize(
    ("host", "name", "tool", "fields"),
    [
        (CLAUDE, "PostToolUseFailure", "Bash", {"error": ERROR, "is_interrupt": True}),
        (CLAUDE, "PostToolUseFailure", "Bash", {"error": f"Exit code 130\n{ERROR}"}),
        (CLAUDE, "PostToolUseFailure", "Read", {"error": ERROR}),
        (CLAUDE, "PostToolUse", "Bash", {"tool_response": {"stdout": ERROR}}),
        (CLAUDE, "PostToolUse", "Bash", {"tool_response": ERROR, "command": "grep 'a|b' ci.log | tail"}),
        (CODEX, "PostToolUse", "Bash", {"tool_response": f"Process exited with code 0\n{ERROR}"}),
        (CODEX, "PostToolUse", "Bash", {"tool_response": "12 passed, 0 errors"}),
        (CODEX, "PostToolUse", "Bash", {"tool_response": ERROR, "command": "cat ci.log"}),
        (GEMINI, "AfterTool", "run_shell_command", {"tool_response": {"llmContent": ERROR}}),
        (
            GEMINI,
            "AfterTool",
            "run_shell_command",
            {"tool_response": {"llmContent": "Command was cancelled by user\nExit Code: 1"}},
        ),
        (
            CURSOR,
            "postToolUseFailure",
            "Shell",
            {"error_message": ERROR, "failure_type": "permission_denied"},
        ),
    ],
)
def test_success_and_interrupts_are_no_failure(host, name, tool, fields):
    assert failure(host, name, tool, **fields) == ""


def test_a_long_output_keeps_its_start_and_its_end():
    kept = failure(CLAUDE, "PostToolUseFailure", "Bash", error="first\n" + "noise\n" * 500_000 + ERROR)
    assert kept.startswith("first") and kept.endswith(ERROR) and len(kept) < 40_000
