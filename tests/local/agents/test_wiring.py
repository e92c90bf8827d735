import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.base import jsonc
from okl.base.errors import Invalid
from okl.local.agents.hosts import CLAUDE, CODEX, COPILOT, CURSOR, GEMINI, HOSTS
from okl.local.agents.install.plan import Plan

EVERY_HOST = list(HOSTS.values())
THEIRS = {
    "permissions": {"allow": ["Bash(make *)"]},
    "note": "naïve // not a comment, ]",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
}
COMMENTED = """\
// the team's settings
{
    /* dark, always */
    "theme": "dark", // really
    "mcpServers": {
        "docs": {"httpUrl": "https://docs.example/mcp"}, // ours
    },
    "sandbox": false // for now
}
"""


def wire(root, hosts=EVERY_HOST):
    plan = Plan(root)
    plan.wire(hosts)
    plan.apply()
    return [file.name for file in plan.changes]


def unwire(root, hosts=EVERY_HOST):
    plan = Plan(root)
    plan.unwire(hosts)
    plan.apply()


def put(root, name, data):
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def test_each_host_gets_entries_in_its_own_shape(tmp_path):
    wire(tmp_path)
    hooks = {host: json.loads((tmp_path / host.hooks_file).read_text()) for host in EVERY_HOST}

    assert hooks[CLAUDE]["hooks"]["UserPromptSubmit"] == [
        {"hooks": [{"type": "command", "command": "okl hook claude", "timeout": 10}]}
    ]
    assert hooks[GEMINI]["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] == 10_000
    assert hooks[CURSOR]["hooks"]["stop"] == [{"command": "okl hook cursor", "timeout": 10}]
    assert hooks[COPILOT]["hooks"]["preToolUse"][0]["bash"] == "okl hook copilot preToolUse; exit 0"
    assert hooks[CURSOR]["version"] == hooks[COPILOT]["version"] == 1
    assert "PostToolUseFailure" not in hooks[CODEX]["hooks"]
    assert hooks[GEMINI]["mcpServers"]["okl"]["env"]["OKL_TOKEN"] == "${OKL_TOKEN:-}"
    assert tomllib.loads((tmp_path / CODEX.mcp_file).read_text())["mcp_servers"]["okl"]["args"] == ["mcp"]


def test_a_rerun_changes_nothing_and_uninstalling_leaves_nothing(tmp_path):
    put(tmp_path, "README.md", "")
    assert len(wire(tmp_path)) == 8
    assert wire(tmp_path) == []
    unwire(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(THEIRS).encode(),
        json.dumps(THEIRS, indent="\t", ensure_ascii=False).encode(),
        json.dumps(THEIRS, indent=4).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(THEIRS, indent=2, ensure_ascii=False).encode("utf-16"),
        json.dumps(THEIRS, indent=2, ensure_ascii=False).encode("cp1252"),
    ],
    ids=["one line", "tabs", "BOM and CRLF", "UTF-16", "Windows-1252"],
)
def test_a_users_file_is_merged_and_comes_back_byte_for_byte(tmp_path, saved):
    path = put(tmp_path, CLAUDE.hooks_file, saved)
    wire(tmp_path, [CLAUDE])

    data = path.read_bytes()
    merged = json.loads(data.decode(json.detect_encoding(data), "replace"))
    assert merged["permissions"] == THEIRS["permissions"]
    assert [entry["hooks"][0]["command"] for entry in merged["hooks"]["Stop"]] == [
        "say done",
        "okl hook claude",
    ]
    assert b"\r" not in saved or data.count(b"\n") == data.count(b"\r\n")
    unwire(tmp_path, [CLAUDE])
    assert path.read_bytes() == saved


def test_comments_and_trailing_commas_survive(tmp_path):
    path = put(tmp_path, GEMINI.hooks_file, COMMENTED)
    wire(tmp_path, [GEMINI])
    assert list(jsonc.loads(path.read_text())["mcpServers"]) == ["docs", "okl"]
    assert '"sandbox": false, // for now\n' in path.read_text()
    unwire(tmp_path, [GEMINI])
    assert path.read_text() == COMMENTED


@pytest.mark.parametrize(
    "saved",
    [
        '# ours\nmodel = "large"\n',
        '\ufeffmodel = "large"\r\n\r\n[mcp_servers.docs]\r\nurl = "https://docs.example" # ours\r\n',
        '[mcp_servers.a]\ncommand = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.b]\ncommand = "b"\n',
        'mcp_servers = { docs = { command = "docs" } }\n',
        'mcp_servers.docs.command = "docs"\nmodel = "large"\n',
    ],
)
def test_codex_settings_keep_what_they_held(tmp_path, saved):
    path = put(tmp_path, CODEX.mcp_file, saved)
    theirs = tomllib.loads(saved.lstrip("\ufeff"))
    wire(tmp_path, [CODEX])

    merged = tomllib.loads(path.read_text("utf-8-sig"))
    assert merged["mcp_servers"].pop("okl")["command"] == "okl"
    assert merged == {"mcp_servers": {}} | theirs
    unwire(tmp_path, [CODEX])
    assert path.read_bytes().decode().split() == saved.split()


def test_a_command_that_the_user_adapted_is_kept_and_still_uninstalled(tmp_path):
    handlers = [{"command": "uv run okl hook claude"}, {"command": "tokl hook claude"}]
    path = put(tmp_path, CLAUDE.hooks_file, json.dumps({"hooks": {"Stop": [{"hooks": handlers}]}}))
    wire(tmp_path, [CLAUDE])
    assert json.loads(path.read_text())["hooks"]["Stop"] == [{"hooks": handlers}]
    assert Plan(tmp_path).hook_commands(CLAUDE)["SubagentStart"] == "uv run okl hook claude"
    unwire(tmp_path, [CLAUDE])
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [{"hooks": handlers[1:]}]}}


def test_a_shared_server_entry_stays_while_one_host_needs_it(tmp_path):
    wire(tmp_path, [CLAUDE, COPILOT])
    unwire(tmp_path, [CLAUDE])
    assert (tmp_path / ".mcp.json").exists()
    unwire(tmp_path, [COPILOT])
    assert not (tmp_path / ".mcp.json").exists()


@pytest.mark.parametrize(
    ("name", "saved", "cause"),
    [
        (CURSOR.hooks_file, '{\n"version": 1\n"hooks": {}}', "line 3"),
        (CURSOR.hooks_file, '{"limit": NaN}', "NaN"),
        (CURSOR.hooks_file, "[]", "one JSON object"),
        (CURSOR.hooks_file, '{"hooks": []}', '"hooks" should be an object'),
        (CURSOR.hooks_file, '{"hooks": {}, "hooks": {}}', "twice"),
        (CURSOR.hooks_file, "[" * 5000, "recursion"),
        (CODEX.mcp_file, "model = ", "line 1"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_named_and_nothing_is_written(tmp_path, name, saved, cause):
    path = put(tmp_path, name, saved)
    with pytest.raises(Invalid, match=f"{name}.*{cause}"):
        wire(tmp_path)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]
    assert path.read_text() == saved


def test_a_link_is_followed_only_inside_the_project(tmp_path):
    project = tmp_path / "project"
    shared, outside = put(project, "tools/mcp.json", "{}"), put(tmp_path, "personal.json", "{}")
    (project / ".mcp.json").symlink_to(shared)
    wire(project, [CLAUDE])
    assert (project / ".mcp.json").is_symlink()
    assert "okl" in shared.read_text()

    (project / ".cursor").mkdir()
    (project / CURSOR.mcp_file).symlink_to(outside)
    with pytest.raises(Invalid, match="outside the project"):
        wire(project, [CURSOR])
    assert outside.read_text() == "{}"


keys = st.sampled_from(["a", "b", "//", '",}'])
values = st.recursive(
    st.none() | st.integers(2, 4) | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
documents = st.dictionaries(keys, values, max_size=3)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(documents, documents, st.sampled_from([None, 2]), st.sampled_from(["", " // x,]", " /* , */"]))
def test_any_document_can_be_rewritten_into_any_other(before, wanted, indent, comment):
    text = json.dumps(before, indent=indent).replace("\n", f"{comment}\n")
    assert jsonc.loads(jsonc.rewritten(text, wanted)) == wanted
