"""The same few actions as calls of each agent's own tools."""

import json

from tests.agents_live.mock_model import Call


def shell(agent, command):
    return {
        "claude": Call("Bash", {"command": command}),
        "codex": _script("exec_command", {"cmd": command}),
        "gemini": Call("run_shell_command", {"command": command}),
        "copilot": Call("bash", {"command": command, "description": "run"}),
    }[agent]


def read(agent, path):
    return {
        "claude": Call("Read", {"file_path": str(path)}),
        "codex": shell("codex", f"cat {path}"),
        "gemini": Call("read_file", {"file_path": str(path)}),
        "copilot": Call("view", {"path": str(path)}),
    }[agent]


def edit(agent, path, old, new):
    change = {"file_path": str(path), "old_string": old, "new_string": new}
    lines = [f"{mark}{line}\n" for mark, text in (("-", old), ("+", new)) for line in text.split("\n")]
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{''.join(lines)}*** End Patch\n"
    return {
        "claude": Call("Edit", change),
        "codex": _script("apply_patch", patch),
        "gemini": Call("replace", change | {"instruction": "change it"}),
        "copilot": Call("edit", {"path": str(path), "old_str": old, "new_str": new}),
    }[agent]


def search_lessons(agent, query):
    if agent == "codex":
        return _script("mcp__okl__search", {"query": query})
    names = {"claude": "mcp__okl__search", "gemini": "mcp_okl_search", "copilot": "okl-search"}
    return Call(names[agent], {"query": query})


def _script(tool, arguments):
    """Codex has one tool, whose JavaScript calls the others."""
    return Call("exec", f"text(await tools.{tool}({json.dumps(arguments)}))")
