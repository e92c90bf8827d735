"""The coding agents that okl can be wired into, and what each one's hooks allow."""

# The moments of a conversation that okl acts on. Hosts name them differently.
START, PROMPT, COMPACT, STOP = "start", "prompt", "compact", "stop"
BEFORE_TOOL, AFTER_TOOL, TOOL_FAILED = "before_tool", "after_tool", "tool_failed"
SUBAGENT_START = "subagent_start"
# Marks a hook in the user's own settings, which acts only where a checkout's hooks are not found.
SUBFOLDER = "--subfolder"


class Hook:
    """One of a host's events. `speaks` is whether the reply to it reaches the model.

    A checkout that lacks an `extra` one, as those wired by an earlier okl do, still works.
    """

    def __init__(
        self, name: str, moment: str, *, matcher: str = "", speaks: bool = True, extra: bool = False
    ) -> None:
        self.name = name
        self.moment = moment
        self.matcher = matcher
        self.speaks = speaks
        self.extra = extra


class Host:
    def __init__(self, name: str, title: str, hooks_file: str, mcp_file: str, *hooks: Hook) -> None:
        self.name = name
        self.title = title
        self.hooks_file = hooks_file
        self.mcp_file = mcp_file
        self.hooks = hooks

    def hook_for(self, event_name: str) -> Hook | None:
        """A host that also loads Claude Code's settings may use Claude's name for an event."""
        moment = next((hook.moment for hook in self.hooks + CLAUDE.hooks if hook.name == event_name), None)
        return next((hook for hook in self.hooks if hook.moment == moment), None)


CLAUDE = Host(
    "claude",
    "Claude Code",
    ".claude/settings.json",
    ".mcp.json",
    Hook("SessionStart", START),
    Hook("UserPromptSubmit", PROMPT),
    Hook("PreToolUse", BEFORE_TOOL, matcher="Read|Edit|MultiEdit|Write"),
    Hook("PostToolUse", AFTER_TOOL, matcher="Bash|TaskOutput", extra=True),
    Hook("PostToolUseFailure", TOOL_FAILED, matcher="Bash"),
    Hook("SubagentStart", SUBAGENT_START, extra=True),
    Hook("Stop", STOP, speaks=False),
)
CODEX = Host(
    "codex",
    "Codex",
    ".codex/hooks.json",
    ".codex/config.toml",
    Hook("SessionStart", START),
    Hook("UserPromptSubmit", PROMPT),
    Hook("PreToolUse", BEFORE_TOOL, matcher="Edit|Write"),
    Hook("PostToolUse", AFTER_TOOL, matcher="Bash"),
    Hook("Stop", STOP, speaks=False),
)
GEMINI = Host(
    "gemini",
    "Gemini CLI",
    ".gemini/settings.json",
    ".gemini/settings.json",
    Hook("SessionStart", START),
    Hook("BeforeAgent", PROMPT),
    Hook("BeforeTool", BEFORE_TOOL, matcher="^(write_file|replace)$", speaks=False),
    Hook("AfterTool", AFTER_TOOL, matcher="^(read_file|write_file|replace|run_shell_command)$"),
    Hook("PreCompress", COMPACT, matcher="manual", speaks=False),
    Hook("AfterAgent", STOP, speaks=False),
)
CURSOR = Host(
    "cursor",
    "Cursor",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    Hook("sessionStart", START),
    Hook("beforeSubmitPrompt", PROMPT, speaks=False),
    Hook("preToolUse", BEFORE_TOOL, matcher="Write", speaks=False),
    Hook("postToolUse", AFTER_TOOL),
    Hook("postToolUseFailure", TOOL_FAILED, matcher="Shell", speaks=False),
    Hook("preCompact", COMPACT, speaks=False),
    Hook("stop", STOP, speaks=False),
)
COPILOT = Host(
    "copilot",
    "Copilot",
    ".github/hooks/okl.json",
    ".mcp.json",
    Hook("sessionStart", START),
    Hook("userPromptSubmitted", PROMPT),
    Hook("preToolUse", BEFORE_TOOL, speaks=False, matcher="create|edit|str_replace_editor|apply_patch"),
    Hook("postToolUse", AFTER_TOOL),
    Hook("postToolUseFailure", TOOL_FAILED, matcher="bash|powershell"),
    Hook("preCompact", COMPACT, speaks=False),
    Hook("agentStop", STOP, speaks=False),
)
HOSTS = {host.name: host for host in (CLAUDE, CODEX, GEMINI, CURSOR, COPILOT)}
