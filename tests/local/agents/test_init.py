import json
import os
import pty
import subprocess
import tomllib

from okl.local.agents.doctor import check_pre_push
from okl.local.gate import hook as pre_push
from tests.support.harness import TOKEN
from tests.support.servers import free_port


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
    assert [amiss.pop(unwired) for unwired in ("Claude Code", "Gemini CLI")] == ["warning"] * 2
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
