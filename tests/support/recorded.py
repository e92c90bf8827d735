"""What the real agents gave their hooks, and wrote to their transcripts, in one scripted conversation.

`make test-agents ARGS=--record` renews the files. In it an agent is briefed on an invoice export, is refused
`utcnow`, writes a `print` and is warned, runs a failing command, is corrected, and is sent back for src/due.py.
"""

import json
import re
from pathlib import Path

AGENTS = ("claude", "codex", "gemini", "copilot")
CORRECTION = "No, don't use print here.\nWe always use the logger."
_FOLDER = Path(__file__).parent.parent / "local/recorded"


def recorded(agent, kind, checkout):
    return (_FOLDER / f"{agent}-{kind}.jsonl").read_text().replace("/home/ada/shop", str(checkout))


def hook_calls(agent, checkout):
    return [json.loads(line) for line in recorded(agent, "hooks", checkout).splitlines()]


def plant_transcript(agent, home, checkout, name="one", lesson="L-2"):
    """Where the agent keeps it. `lesson` is the id under which it was warned of `print`."""
    text = recorded(agent, "transcript", checkout)
    warned = re.search(r"warn: (L-\d+)", text)[1]
    text = re.sub(r"L-\d+", lambda found: lesson if found[0] == warned else "L-999", text)
    path = (
        home
        / {
            "claude": f".claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(checkout))}/{name}.jsonl",
            "codex": f".codex/sessions/2027/01/02/rollout-{name}.jsonl",
            "gemini": f".gemini/tmp/{checkout.name}/chats/session-{name}.jsonl",
            "copilot": f".copilot/session-state/{name}/events.jsonl",
        }[agent]
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if agent == "gemini":
        (path.parent.parent / ".project_root").write_text(str(checkout))
    return path
