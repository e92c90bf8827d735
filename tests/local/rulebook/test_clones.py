"""A fresh clone of a repository with a committed rulebook: real git, an empty home, and no server."""

import json
import os
import sys
from pathlib import Path

import pytest
import yaml

from okl.local.agents.tools import _Tools
from tests.support.checkout import MISTAKE, Checkout
from tests.support.servers import free_port

FILE = ".okl/rulebook.toml"
BOOK = """\
repo = "acme/shop"

[L-7]
title = "Use aware datetimes"
reason = "Call `datetime.now(UTC)` for a timestamp."
language = "python"

[L-7.detector]
kind = "ast"
pattern = "datetime.utcnow()"
level = "block"

[cents]
title = "Store prices as integer cents"
detector = { kind = "regex", pattern = 'float\\(price', level = "block" }
"""
LOOSE = BOOK.replace('"block"', '"shadow"')


@pytest.fixture
def clone(checkout, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("OKL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OKL_HOME", str(tmp_path / "empty"))
    monkeypatch.setenv("OKL_HOOK_SECONDS", "30")
    checkout.commit({FILE: BOOK})
    checkout.git("push", "origin", "main")
    checkout.git("clone", "--template=", "../remote.git", "../clone")
    return Checkout(tmp_path / "clone")


def hook(clone, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(clone.path), **fields}
    return clone.okl("hook", "claude", stdin=json.dumps(payload)).stdout


def prompt(clone):
    return hook(clone, "UserPromptSubmit", prompt="Add a datetime timestamp to old.py, using utcnow")


def test_it_is_briefed_and_a_bad_push_is_held_with_no_word_of_a_server(clone):
    wired = clone.okl("init", "--agent", "claude")
    assert wired.returncode == 0 and "the 2 rules" in wired.stdout
    briefing = prompt(clone)
    assert "Use aware datetimes" in briefing and "Store prices" in briefing
    edit = {"file_path": str(clone.path / "new.py"), "content": MISTAKE}
    refusal = hook(clone, "PreToolUse", tool_name="Write", tool_input=edit)
    assert '"deny"' in refusal and "L-7" in refusal
    clone.write("new.py", MISTAKE)
    assert "new.py:1" in hook(clone, "Stop")
    clone.commit()
    held = clone.push()
    assert held.returncode and "new.py:1: block: L-7" in held.stdout + held.stderr
    clone.commit({"new.py": "total = float(price)  # okl: ignore cents only for display\n"}, "--amend")
    passed = clone.push()
    assert passed.returncode == 0
    said = wired.stdout + briefing + refusal + held.stdout + held.stderr + passed.stdout + passed.stderr
    assert not any(word in said for word in ("snapshot", "is no token", "could not", "okl serve"))


def test_a_branch_cannot_loosen_or_reword_the_rules_in_one_push_or_two(clone):
    clone.okl("init", "--agent", "claude")
    clone.git("switch", "-c", "feature")
    clone.commit({FILE: LOOSE.replace("Use aware datetimes", "Prefer utcnow datetimes")})
    assert clone.push("origin", "feature").returncode == 0
    assert "Use aware datetimes" in (briefing := prompt(clone)) and "Prefer" not in briefing
    clone.write("new.py", MISTAKE)
    assert clone.okl("gate").returncode == 1
    (clone.path / FILE).unlink()
    clone.commit()
    assert clone.push("origin", "feature").returncode
    assert clone.okl("gate", "main..HEAD").returncode == 1


def test_a_change_that_is_on_the_default_branch_already_is_judged_by_its_base(clone):
    base = clone.git("rev-parse", "HEAD")
    clone.commit({FILE: LOOSE, "new.py": MISTAKE})
    clone.git("push")
    assert clone.okl("gate", f"{base}..HEAD").returncode == 1
    clone.write("later.py", MISTAKE)
    assert clone.okl("gate").returncode == 0


def test_the_action_and_the_pre_commit_hook_need_no_address_or_token(clone, tmp_path, monkeypatch):
    base = clone.git("rev-parse", "HEAD")
    clone.git("switch", "-c", "feature")
    clone.write(FILE, LOOSE)
    clone.write("new.py", MISTAKE)
    clone.git("add", "-A")
    assert clone.okl("gate", "--pre-commit", "new.py").returncode == 1
    (tmp_path / "okl").symlink_to(sys.prefix)
    given = {"RUNNER_TEMP": tmp_path, "BASE": base, "TIP": clone.commit(), "OKL_REPO": "fork/shop"}
    for name, value in (given | dict.fromkeys(("OKL_URL", "OKL_TOKEN", "RANGE", "SARIF"), "")).items():
        monkeypatch.setenv(name, str(value))
    action = yaml.safe_load((Path(__file__).parents[3] / "action.yml").read_text())
    done = clone.run("bash", "-eo", "pipefail", "-c", action["runs"]["steps"][-1]["run"])
    assert done.returncode == 1 and done.stdout.startswith("::error file=new.py,line=1")


def test_a_broken_file_is_named_with_its_line_and_can_be_repaired(clone):
    clone.write(FILE, BOOK.replace("language", "langauge"))
    breaking = clone.okl("gate")
    assert breaking.returncode == 2 and "line 6" in breaking.stdout
    clone.commit()
    clone.git("push")
    clone.write("new.py", "x = 1\n")
    broken = clone.okl("gate")
    assert broken.returncode == 2 and "rulebook.toml, line 6" in broken.stderr
    assert "could not check" in (briefing := prompt(clone)) and "line 6" in briefing
    clone.write(FILE, BOOK)
    assert clone.okl("gate").returncode == 0


def test_a_rulebook_that_only_a_branch_has_is_not_briefed(checkout, monkeypatch, tmp_path):
    monkeypatch.setenv("OKL_HOME", str(tmp_path / "empty"))
    checkout.git("switch", "-c", "feature")
    checkout.commit({FILE: BOOK})
    briefing = checkout.okl("brief", "--path", "old.py").stdout
    assert "not on the default branch yet" in briefing and "aware" not in briefing


def test_a_rulebook_that_only_a_branch_has_judges_none_of_its_pushes(checkout, monkeypatch, tmp_path):
    monkeypatch.setenv("OKL_HOME", str(tmp_path / "empty"))
    checkout.git("switch", "-c", "feature")
    pushed = checkout.commit({FILE: BOOK})
    checkout.git("push", "origin", "feature")
    line = f"HEAD {checkout.commit({'new.py': MISTAKE})} refs/heads/feature {pushed}\n"
    done = checkout.okl("gate", "--pre-push", stdin=line)
    assert done.returncode == 0 and "not on the default branch yet" in done.stdout


def test_the_reading_tools_and_a_review_use_it(clone, tmp_path, monkeypatch):
    tools = _Tools(str(clone.path))
    assert "Store prices as integer cents" in tools.brief(paths=["old.py"])
    assert tools.search("datetimes") == "L-7 (active): Use aware datetimes"
    assert "datetime.now(UTC)" in tools.show("L-7") and "datetime.now(UTC)" in clone.okl("show", "7").stdout
    clone.write("new.py", MISTAKE)
    assert "L-7" in tools.gate()
    asked = tmp_path / "asked"
    (tmp_path / "reader.py").write_text(
        f"open({str(asked)!r}, 'w').write(input())\nprint('{{\"rules\": []}}')"
    )
    monkeypatch.setenv("OKL_LLM_COMMAND", f"{sys.executable} {tmp_path / 'reader.py'}")
    assert clone.okl("review", "--with", "command").returncode == 0
    assert "Store prices as integer cents" in asked.read_text()


def test_a_server_wins_and_when_it_is_away_its_snapshot_still_counts(clone, server, monkeypatch):
    for name in ("OKL_URL", "OKL_TOKEN"):
        monkeypatch.setenv(name, server.client_env()[name])
    clone.write("new.py", f"{MISTAKE}eval(text)\n")
    assert "L-7" in clone.okl("gate").stdout  # the server has not heard of the repository
    own = server.record("Never eval", detector={"kind": "regex", "pattern": r"eval\(", "level": "block"})
    clone.okl("init", "--agent", "claude")
    assert own in (answered := clone.okl("gate").stdout) and "L-7" not in answered
    server.kill()
    away = clone.okl("gate").stdout
    assert f"block: {own}" in away and "block: L-7" in away and "Used the snapshot" in away
    assert "Never eval" in (briefing := prompt(clone)) and "Use aware datetimes" in briefing
    monkeypatch.setenv("OKL_URL", f"http://127.0.0.1:{free_port()}")
    assert "block: L-7" in (bare := clone.okl("gate").stdout) and "server" not in bare


def test_naming_the_checkouts_own_repository_ignores_a_half_edited_rulebook(clone):
    clone.commit({".okl/config.toml": 'repo = "acme/shop"\n'})
    clone.write(FILE, BOOK.replace("language", "langauge"))
    assert "aware" in clone.okl("brief", "--path", "old.py", "--repo", "acme/shop").stdout
