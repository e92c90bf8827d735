"""Proofs as a maintainer uses them: real commands, checkouts and pushes."""

import json

import pytest

from okl.records.repos.trust import GHOST

CHECK = "grep -c UTC src/clock.py"


@pytest.fixture
def clock(wired):
    """A lesson that governs src/, not verified yet."""
    wired.commit({"src/clock.py": "zone = 'UTC'\n", "README": "Hello\n"})
    return wired.record("Clocks run in UTC", paths=["src/"])


@pytest.fixture
def verified(wired, clock):
    done = wired.okl("verify", clock, "--run", CHECK, "--expect", "1")
    assert done.returncode == 0, done.stdout + done.stderr
    wired.commit()
    wired.git("push", "origin", "main")
    return clock


def drift(checkout):
    return [found["standing"] for found in json.loads(checkout.okl("drift", "--json").stdout)["drifted"]]


def proof(checkout, lesson):
    return checkout.server.get(f"/proofs/{lesson}", repo=checkout.repo)


def test_a_change_to_governed_files_is_held_until_the_check_passes_again(wired, verified):
    wired.commit({"README": "Other files are free\n"})
    assert wired.push("origin", "main").returncode == 0
    wired.commit({"src/clock.py": "zone = 'UTC'  # always\n"})
    push = wired.push("origin", "main")
    assert push.returncode and f"okl reverify {verified}" in push.stdout
    assert (drift(wired), proof(wired, verified)["standing"]) == (["changed"], "changed")
    assert wired.okl("reverify").returncode == 0
    assert wired.push("origin", "main").returncode == 0


def test_uncommitted_edits_drift_only_here_and_a_misspelt_repository_is_no_all_clear(wired, verified):
    wired.write("src/clock.py", "zone = 'local'\n")
    assert (drift(wired), proof(wired, verified)["standing"]) == (["changed"], "holds")
    assert wired.okl("drift", "--repo", "acme/typo").returncode == 2


def test_putting_the_content_back_clears_a_drift_and_a_failure_elsewhere(wired, verified):
    wired.write("src/clock.py", "zone = 'local'\n")
    assert wired.okl("reverify").returncode == 1
    assert drift(wired) == ["failed"]
    wired.git("restore", ".")
    wired.server.call("PATCH", f"/lessons/{verified}", {"title": "Other words"})
    assert (drift(wired), proof(wired, verified)["standing"]) == ([], "holds")


def test_a_failure_cancels_the_pass_and_is_kept(wired, verified):
    assert wired.okl("verify", verified, "--run", "echo broken; false").returncode == 1
    assert drift(wired) == ["failed"] and CHECK in (wired.path / ".okl/proofs.toml").read_text()
    assert [run["passed"] for run in proof(wired, verified)["runs"]] == [False, True]
    assert "failed" in wired.okl("verify", verified, "--history").stdout


def test_a_lesson_whose_check_never_passed_holds_nothing(wired, clock):
    missing = wired.okl("verify", clock, "--run", "true", "--expect", "3 passed")
    slow = wired.okl("verify", clock, "--run", "sleep 60", "--timeout", "0.1")
    assert "lacks '3 passed'" in missing.stdout and "stopped" in slow.stdout
    assert not (wired.path / ".okl").exists() and proof(wired, clock)["standing"] is None
    assert wired.push("origin", "main").returncode == 0


def test_commands_come_only_from_the_checkout(wired, verified):
    assert CHECK not in json.dumps(wired.server.get("/gate/rules", repo=wired.repo))
    wired.write(".okl/proofs.toml", f'[{verified}]\nrun = "true"\n')
    assert drift(wired) == ["other command"]
    (wired.path / ".okl/proofs.toml").unlink()
    wired.commit({"src/new.py": ""})
    assert wired.push("origin", "main").returncode
    assert "has no command" in wired.okl("reverify").stdout
    assert (
        wired.okl("verify", verified, "--forget").returncode == wired.push("origin", "main").returncode == 0
    )


def test_files_that_git_does_not_track_yet_may_be_pushed_or_not(wired, clock):
    wired.write("src/test_clock.py", "x = 1\n")
    assert wired.okl("verify", clock, "--run", 'test -z "$OKL_TOKEN"').returncode == 0
    assert wired.push("origin", "main").returncode == 0
    wired.commit()
    assert wired.push("origin", "main").returncode == 0


def test_a_check_that_rewrites_its_files_proves_nothing(wired, clock):
    done = wired.okl("verify", clock, "--run", "echo >> src/clock.py")
    assert done.returncode == 2 and "changed while" in done.stderr


def test_an_agent_cannot_verify(wired, clock, monkeypatch):
    monkeypatch.setenv("OKL_TOKEN", wired.server.token("agent", wired.repo))
    done = wired.okl("verify", clock, "--run", "touch ran")
    assert done.returncode == 2 and "maintainer" in done.stderr and not (wired.path / "ran").exists()


def test_erasing_a_person_takes_their_name_off_their_runs(wired, clock, monkeypatch):
    wired.okl("verify", clock, "--run", "true")
    monkeypatch.setenv("OKL_TOKEN", wired.server.token("maintainer", wired.repo))
    wired.okl("reverify", clock)
    theirs, other = (run["by"] for run in proof(wired, clock)["runs"])
    wired.server.post("/erase/person", {"login": theirs})
    after = proof(wired, clock)
    assert ([run["by"] for run in after["runs"]], after["standing"]) == ([GHOST, other], "holds")


@pytest.mark.parametrize("role", ["reader", "agent"])
def test_anyone_can_run_the_saved_check_and_push_but_not_record_or_change_it(
    wired, verified, role, monkeypatch
):
    monkeypatch.setenv("OKL_TOKEN", wired.server.token(role, wired.repo))
    wired.commit({"src/clock.py": "zone = 'UTC'  # always\n"})
    assert f"{verified} Its check needs running again" in wired.push("origin", "main").stdout
    assert wired.okl("reverify").returncode == wired.push("origin", "main").returncode == 0
    assert len(proof(wired, verified)["runs"]) == 1
    wired.commit({"src/clock.py": "zone = 'local'\n"})
    assert wired.okl("reverify").returncode == 1
    assert f"{verified} Its check failed" in wired.push("origin", "main").stdout
    wired.commit({".okl/proofs.toml": f'[{verified}]\nrun = "true"\n'})
    assert wired.okl("reverify").returncode == 2 and wired.push("origin", "main").returncode


def test_a_proof_outlasts_its_lessons_merge_and_ends_with_the_survivor(wired, verified):
    survivor = wired.record("Keep all times in UTC")
    wired.server.post(f"/lessons/{verified}/merge", {"into": survivor})
    wired.write("src/clock.py", "zone = 'local'\n")
    assert drift(wired) == ["changed"]
    wired.server.post(f"/lessons/{survivor}/disable", {})
    assert drift(wired) == []
