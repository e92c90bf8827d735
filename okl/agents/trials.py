"""Run okl's commands as an agent would, and say what went wrong. Empty text means that nothing did."""

import json
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

from okl.agents.hosts import STOP, Host
from okl.agents.responder import COULD_NOT_CHECK

_SECONDS = 60
# Made-up words, so that no lesson is shown and counted, and too many for the prompt to pass as small talk.
_PROMPT = "qzx " * 20


def try_hooks(root: Path, host: Host, commands: dict[str, str]) -> str:
    """Play a short conversation with one edit, which is never made. At its end okl must ask its question."""
    event = {
        "session_id": f"doctor-{uuid.uuid4()}",
        "cwd": str(root),
        "source": "resume",
        "prompt": _PROMPT,
        "tool_name": "Write",
        "tool_input": {"file_path": "qzx", "content": ""},
    }
    for hook in host.hooks:
        output, trouble = _run(commands[hook.name], root, json.dumps(event | {"hook_event_name": hook.name}))
        if not trouble and (COULD_NOT_CHECK in output or "Used the snapshot" in output):
            trouble = "It could not get lessons from the server."
        if not trouble and hook.moment == STOP and "okl" not in output:
            trouble = "It did not remember the conversation."
        if trouble:
            return f"{hook.name}: {trouble}"
    return ""


def try_gate(root: Path) -> str:
    """Not through the hook's file, which would also run the hook that was there before."""
    return _run("okl gate --diff -", root, "", quiet=False)[1]


def try_mcp(root: Path) -> str:
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    if not shutil.which("okl"):
        return "`okl` is not on the PATH."

    async def list_tools() -> list[str]:
        with anyio.fail_after(_SECONDS), tempfile.TemporaryFile("w") as log:
            server = StdioServerParameters(command="okl", args=["mcp"], cwd=root)
            async with Client(stdio_client(server, errlog=log)) as client:
                return [tool.name for tool in (await client.list_tools()).tools]

    try:
        return "" if "report_outcome" in anyio.run(list_tools) else "Another program answers to `okl mcp`."
    except Exception:
        return "`okl mcp` does not start. Run it to see why."


def _run(command: str, root: Path, stdin: str, quiet: bool = True) -> tuple[str, str]:
    """The output, and the trouble. A `quiet` command writes to standard error only when it fails."""
    try:
        done = subprocess.run(
            command, shell=True, cwd=root, input=stdin.encode(), capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        return "", f"`{command}` did not finish in {_SECONDS} s."
    output, complaint = (stream.decode(errors="replace").strip() for stream in (done.stdout, done.stderr))
    if done.returncode or (quiet and complaint):
        return (
            output,
            f"`{command}` failed: {(complaint or output)[-300:] or f'exit status {done.returncode}'}",
        )
    return output, ""
