"""Run okl's commands as an agent would, and say what went wrong. Empty text means that nothing did."""

import json
import shlex
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

from okl.base.home import home
from okl.local import git
from okl.local.agents.conversation import AgentConversation
from okl.local.agents.hosts import Host
from okl.local.agents.responder import COULD_NOT_CHECK
from okl.local.agents.turns import TURN
from okl.local.gate.hook import TRIAL

_SECONDS = 60
# Made-up words, so that no lesson is shown and counted, and too many for the prompt to pass as small talk.
_PROMPT = "qzx " * 20


def try_hooks(root: Path, host: Host, commands: dict[str, str]) -> str:
    """Play a short conversation with one edit, which is never made."""
    conversation = f"doctor-{uuid.uuid4()}"
    event = {
        "session_id": conversation,
        "cwd": str(root),
        "source": "resume",
        "prompt": _PROMPT,
        "tool_name": "Write",
        "tool_input": {"file_path": "qzx", "content": ""},
    }
    for hook in (hook for hook in host.hooks if hook.name in commands):
        output, trouble = _run(commands[hook.name], root, json.dumps(event | {"hook_event_name": hook.name}))
        if not trouble and (COULD_NOT_CHECK in output or "Used the snapshot" in output):
            trouble = "It could not get lessons from the server."
        if trouble:
            return f"{hook.name}: {trouble}"
    remembers = AgentConversation(home(), conversation).knows(TURN)
    return "" if remembers else "okl did not remember the conversation."


def try_pre_push(root: Path, hook: Path) -> str:
    """Offer the hook a commit that is on no branch, and that no detector or proof has a say in."""
    commit = _trial_commit(root)
    refs = f"HEAD {commit} refs/heads/okl-doctor {'0' * len(commit)}\n"
    output, trouble = _run(f"{TRIAL}=1 {shlex.quote(str(hook))} origin origin", root, refs)
    if not trouble and "Used the snapshot" in output:
        return "It could not get the rules from the server."
    return trouble or ("" if "okl gate: passed" in output else "It ends without running the gate.")


def _trial_commit(root: Path) -> str:
    """Always the same one, which git clears away by itself."""
    person = {"NAME": "okl", "EMAIL": "okl@localhost", "DATE": "@0 +0000"}
    env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in person.items()}

    def stored(*command: str, content: str) -> str:
        return git.run_bytes(*command, cwd=root, stdin=content.encode(), env=env).decode().strip()

    blob = stored("hash-object", "-w", "--stdin", content="")
    folder = stored("mktree", content=f"100644 blob {blob}\tdoctor\n")
    tree = stored("mktree", content=f"040000 tree {folder}\t.okl\n")
    return stored("commit-tree", "--no-gpg-sign", tree, content="okl doctor\n")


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


def _run(command: str, root: Path, stdin: str) -> tuple[str, str]:
    """The output, and the trouble. okl writes to standard error only when something is wrong."""
    try:
        done = subprocess.run(
            command, shell=True, cwd=root, input=stdin.encode(), capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        return "", f"`{command}` did not finish in {_SECONDS} s."
    output, complaint = (stream.decode(errors="replace").strip() for stream in (done.stdout, done.stderr))
    if done.returncode or complaint:
        cause = (complaint or output)[-300:] or f"exit status {done.returncode}"
        return output, f"`{command}` failed: {cause}"
    return output, ""
