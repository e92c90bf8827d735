"""Keep real payloads and transcripts for the tests that run without agents: `ARGS=--record`."""

import json
import re
from pathlib import Path

RECORDED = Path(__file__).parent.parent / "local/recorded"
_TRANSCRIPTS = {
    "claude": ".claude/projects/*/*.jsonl",
    "codex": ".codex/sessions/*/*/*/*.jsonl",
    "gemini": ".gemini/tmp/*/chats/*.jsonl",
    "copilot": ".copilot/session-state/*/events.jsonl",
}
_LONGEST_TEXT, _LONGEST_RECORD = 200, 4000
# The agents' own instructions and tools, and what they note of the machine.
_BULK = re.compile(
    r"api-request|prompt_snapshot|environment|world_state|additional_tools|system\.message|_listing|_delta"
)


def record(agent, shop):
    home = shop.user.home
    [transcript] = home.glob(_TRANSCRIPTS[agent])
    for name, source in {"hooks": shop.hook_log, "transcript": transcript}.items():
        text = source.read_text()
        for real, made_up in {str(home): "/home/ada", re.sub(r"[\W_]", "-", str(home)): "-home-ada"}.items():
            text = text.replace(real, made_up)
        records = (json.loads(line) for line in text.splitlines() if line.strip())
        lines = (json.dumps(_shortened(each)) for each in records if not _is_bulk(each))
        kept = [
            line
            for line in lines
            if len(line) <= _LONGEST_RECORD and "/tmp/" not in line.replace("i/tmp/", "")
        ]
        RECORDED.mkdir(exist_ok=True)
        (RECORDED / f"{agent}-{name}.jsonl").write_text("".join(f"{line}\n" for line in kept))


def _is_bulk(record):
    parts = (record, record.get("attachment", {}), record.get("payload", {}))
    return any(_BULK.search(part.get("type", "")) for part in parts)


def _shortened(value):
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_shortened, value))
    is_foreign = isinstance(value, str) and not re.search(r"L-\d|\*\*\* Begin Patch", value)
    return value[:_LONGEST_TEXT] if is_foreign else value
