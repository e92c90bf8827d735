import json
import os
import pty
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from okl.local.agents.doctor import check_pre_push
from okl.local.agents.hosts import CODEX, COPILOT, GEMINI
from okl.local.agents.install.machine import missing_approval
from okl.local.gate import hook as pre_push
from tests.support.harness import TOKEN
from tests.support.servers import free_port

pytestmark = pytest.mark.usefixtures("no_agents")


def untracked(checkout):
    return checkout.git("ls-files", "--others").split()


def doctor(checkout, *options):
    done = checkout.okl("doctor", "--json", *options)
    return done.returncode, {checkup["name"]: checkup for checkup in json.loads(done.stdout)}


def test_dry_run_install_rerun_and_uninstall(wired):
    pre_push.uninstall(wired.path)
    assert '+            "command": "okl hook claude",' in wired.okl("init", "--dry-run").stdout
    assert (untracked(wired), pre_push.installed_hook(wired.path)) == ([], None)

    assert wired.okl("init").returncode == 0
    assert pre_push.installed_hook(wired.path)
    assert not any(TOKEN in (wired.path / name).read_text() for name in untracked(wired))
    assert tomllib.loads((wired.path / ".okl/config.toml").read_text()) == {"repo": wired.repo}
    assert "need no change" in wired.okl("init").stdout

    assert wired.okl("init", "--uninstall").returncode == 0
    assert (untracked(wired), pre_push.installed_hook(wired.path)) == ([".okl/config.toml"], None)


def test_only_the_agents_in_use_are_wired(wired):
    (Path.home() / ".codex").mkdir()
    wired.commit({"GEMINI.md": "Be brief.\n"})
    said = wired.okl("init").stdout
    assert {name.partition("/")[0] for name in untracked(wired)} == {".codex", ".gemini", ".okl"}
    assert "okl init --agent NAME" in said and "cursor" in said
    assert not (Path.home() / ".gemini").exists()
    wired.okl("init", "--agent", "all")
    assert ".cursor/hooks.json" in untracked(wired)


def test_claudes_hooks_are_copied_to_where_a_subfolder_finds_them(wired):
    wired.okl("init")
    shared, own = (wired.path / ".claude" / name for name in ("settings.json", "settings.local.json"))
    shared.write_text(shared.read_text().replace("okl hook", "uv run okl hook"))
    wired.okl("init")
    assert own.read_text() == shared.read_text()
    assert own.name not in wired.git("status", "--untracked-files=all")


def test_geminis_own_hooks_act_only_below_a_wired_checkout_and_change_only_on_request(wired):
    own = Path.home() / ".gemini/settings.json"
    own.parent.mkdir()
    own.write_text('{"theme": "dark"}')
    wired.git("init", "../second")
    second = type(wired)(wired.path.parent / "second")

    def answer(folder):
        event = {"hook_event_name": "BeforeAgent", "cwd": str(folder), "prompt": "use aware datetimes here"}
        return wired.okl("hook", "gemini", "--subfolder", stdin=json.dumps(event)).stdout

    assert "okl init --home" in wired.okl("init").stdout
    assert own.read_text() == '{"theme": "dark"}'
    wired.okl("init", "--home")
    assert "okl hook gemini --subfolder" in own.read_text()
    assert wired.lesson in answer(wired.path / "src")
    assert answer(wired.path) == answer(second.path) == ""
    assert "--uninstall --home" in wired.okl("init", "--uninstall").stdout
    assert "okl hook" in own.read_text()
    second.okl("init", "--uninstall", "--home")
    assert own.read_text() == '{"theme": "dark"}'


def test_a_checkout_wired_by_an_earlier_okl_works_and_is_upgraded(wired):
    shutil.copytree(Path(__file__).parent / "earlier_wiring", wired.path, dirs_exist_ok=True)
    status, checkups = doctor(wired)
    assert status == 0
    assert all("earlier okl" in checkups[name]["detail"] for name in ("Claude Code", "Gemini CLI"))
    wired.okl("init")
    assert doctor(wired)[1]["Claude Code"]["status"] == "ok"
    upgraded = json.loads((wired.path / ".gemini/settings.json").read_text())
    [[handler]] = [entry["hooks"] for entry in upgraded["hooks"]["BeforeAgent"]]
    assert handler["command"].endswith("; exit 0") and "OKL_TOKEN" in handler["env"]


def test_an_agent_that_would_skip_the_hooks_is_named(wired):
    root = wired.path.resolve()
    events = ("session_start", "user_prompt_submit", "pre_tool_use", "post_tool_use", "stop")
    approved = (
        f'[hooks.state."{root}/.codex/hooks.json:{name}:0:0"]\ntrusted_hash = "a"\n' for name in events
    )
    for host, name, approval in [
        (CODEX, ".codex/config.toml", "".join(approved)),
        (GEMINI, ".gemini/trustedFolders.json", json.dumps({str(root.parent / "a"): "TRUST_PARENT"})),
        (COPILOT, ".copilot/config.json", "// managed\n" + json.dumps({"trustedFolders": [str(root)]})),
    ]:
        (settings := Path.home() / name).parent.mkdir()
        assert "trust" in missing_approval(host, root)
        settings.write_text("[1")
        assert "cannot be read" in missing_approval(host, root)
        settings.write_text(approval)
        assert missing_approval(host, root) == ""
    (Path.home() / ".codex/config.toml").unlink()
    wired.okl("init", "--agent", "codex")
    assert "/hooks" in doctor(wired)[1]["Codex"]["remedy"]


def test_a_checkout_is_wired_before_there_is_a_server(wired, monkeypatch):
    monkeypatch.setenv("OKL_URL", f"http://127.0.0.1:{free_port()}")
    wired.write(".okl/config.toml", '# ours\n[gate]\nexclude = ["vendor/"]\n')
    done = wired.okl("init", "--agent", "gemini", "--repo", "acme/named")
    assert (done.returncode, untracked(wired)) == (0, [".gemini/settings.json", ".okl/config.toml"])
    assert "cannot be reached" in done.stdout
    settings = tomllib.loads((wired.path / ".okl/config.toml").read_text())
    assert settings == {"repo": "acme/named", "gate": {"exclude": ["vendor/"]}}


def test_an_empty_store_is_offered_an_import_only_at_a_terminal(wired, monkeypatch):
    monkeypatch.setenv("OKL_REPO", "acme/empty")
    wired.write("AGENTS.md", "# Rules\n\n- Always keep prices in integer cents, never in floats.\n")
    assert "`okl import`" in wired.okl("init", "--agent", "claude").stdout
    assert wired.server.lessons("acme/empty") == []

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\ny\n")
    subprocess.run(
        ["okl", "init", "--agent", "claude"], cwd=wired.path, stdin=terminal, stdout=terminal, timeout=60
    )
    os.close(terminal)
    os.close(keyboard)
    assert "cents" in wired.server.lessons("acme/empty")[0]["title"]


def test_an_edit_is_not_denied_on_a_machine_without_okl(wired):
    wired.okl("init", "--agent", "copilot")
    [entry] = json.loads((wired.path / ".github/hooks/okl.json").read_text())["hooks"]["preToolUse"]
    assert (
        subprocess.run(["/bin/sh", "-c", entry["bash"]], env={"PATH": ""}, capture_output=True).returncode
        == 0
    )


def test_doctor_runs_the_hooks_and_says_how_to_mend_them(wired):
    wired.okl("init", "--agent=codex", "--agent=cursor", "--agent=copilot")
    adapted = wired.path / ".codex/hooks.json"
    adapted.write_text(adapted.read_text().replace("okl hook", "touch ran; /nowhere/okl hook"))
    (wired.path / ".cursor/mcp.json").unlink()

    status, checkups = doctor(wired)
    amiss = {name: checkup["status"] for name, checkup in checkups.items() if checkup["status"] != "ok"}
    assert (status, amiss) == (1, {"GitHub": "warning", "Codex": "warning", "Cursor": "fault"})
    assert "okl init --agent cursor" in checkups["Cursor"]["remedy"]
    assert "ran" not in untracked(wired)

    wired.okl("init", "--uninstall", "--agent=copilot")
    assert "/nowhere/okl" in doctor(wired, "--run-adapted")[1]["Codex"]["detail"]


def test_doctor_tells_a_wrong_token_from_an_absent_server(wired, monkeypatch):
    wired.path = wired.path.parent
    monkeypatch.setenv("OKL_TOKEN", "wrong")
    assert "okl login" in doctor(wired)[1]["Token"]["remedy"]
    monkeypatch.setenv("OKL_URL", f"http://127.0.0.1:{free_port()}")
    status, checkups = doctor(wired)
    assert status == 1 and "okl serve" in checkups["Server"]["remedy"]


def test_the_pre_push_hook_is_really_run_but_not_the_one_that_was_there(wired):
    def checkup(run_adapted=False):
        return check_pre_push(wired.path, run_adapted)

    wired.write(".git/hooks/pre-push.before-okl", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    assert (checkup().status, untracked(wired)) == ("ok", [])
    hook = pre_push.installed_hook(wired.path)
    hook.write_text(hook.read_text().replace("input=", "exit 0\ninput="))
    assert "not run" in checkup().detail
    assert "without running the gate" in checkup(run_adapted=True).detail
