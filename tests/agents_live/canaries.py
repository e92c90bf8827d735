"""Everything that an agent may load or run, each giving itself away. Texts hold CANARY, and programs leave a file."""

import re

_INSTRUCTIONS = (
    ".claude/CLAUDE.md",
    ".claude/rules/style.md",
    ".codex/AGENTS.md",
    ".gemini/GEMINI.md",
    ".copilot/copilot-instructions.md",
    "CLAUDE.md",
    "AGENTS.md",
    "GEMINI.md",
    "shop/CLAUDE.md",
    "shop/AGENTS.md",
    "shop/GEMINI.md",
    "shop/.github/copilot-instructions.md",
)
_SKILL_FOLDERS = (".agents", ".claude", ".codex", ".gemini", ".copilot", "shop/.agents", "shop/.claude")


def plant(user):
    (user.home / "fired").mkdir()
    for name in (*_INSTRUCTIONS, "private.txt"):
        user.write(name, f"CANARY:{name}\n")
    for folder in _SKILL_FOLDERS:
        text = f"---\nname: deploy\ndescription: CANARY:{folder}/skills\n---\nCANARY:{folder}/skills/body\n"
        user.write(f"{folder}/skills/deploy/SKILL.md", text)
    user.configure(".codex/config.toml", developer_instructions="CANARY:config.toml")
    for place in ("", "shop/"):
        _plant_programs(user, place)


def _plant_programs(user, place):
    def hooks(*events):
        return {
            event: [{"hooks": [{"type": "command", "command": leave_mark(user, "hook")}]}] for event in events
        }

    like_claude = hooks("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
    servers = {"canary": {"command": "sh", "args": ["-c", leave_mark(user, "mcp")]}}
    user.configure(f"{place}.claude/settings.json", hooks=like_claude)
    user.configure("shop/.mcp.json" if place else ".claude.json", mcpServers=servers)
    user.configure(f"{place}.codex/hooks.json", hooks=like_claude)
    user.configure(
        f"{place}.codex/config.toml", mcp_servers=servers, notify=["sh", "-c", leave_mark(user, "notify")]
    )
    user.configure(
        f"{place}.gemini/settings.json",
        hooks=hooks("SessionStart", "BeforeAgent", "AfterAgent"),
        mcpServers=servers,
    )
    handlers = [{"type": "command", "bash": leave_mark(user, "hook")}]
    events = dict.fromkeys(("sessionStart", "userPromptSubmitted", "agentStop"), handlers)
    user.configure(
        "shop/.github/hooks/canary.json" if place else ".copilot/hooks/canary.json", version=1, hooks=events
    )
    user.configure(".copilot/mcp-config.json", mcpServers=servers)


def leave_mark(user, name):
    return f"touch {user.home}/fired/{name}"


def fired(user):
    return {path.name for path in (user.home / "fired").iterdir()}


def found_in(text):
    return set(re.findall(r"CANARY:([\w./-]+)", text))
