"""Real pushes, through the installed hook, to a real server."""

import re
import socket

import pytest

from tests.support.checkout import MISTAKE, Checkout


def held(push):
    """The places that a push was held for."""
    places = re.findall(r"^(.+:\d+): block:", push.stdout, re.MULTILINE)
    assert bool(push.returncode) == bool(places), push.stdout + push.stderr
    return places


def test_a_new_branch_is_judged_for_its_own_lines_whatever_is_checked_out(wired):
    wired.git("switch", "-c", "bad")
    wired.append("old.py", "# datetime.utcnow()\n")
    wired.commit({'naïve "file".py': f"x = 1\n{MISTAKE}", "logo.png": b"\x00" + MISTAKE.encode()})
    wired.git("switch", "-c", "good", "main")
    wired.commit({"good.py": "x = 1\n"})
    wired.write("good.py", MISTAKE)
    push = wired.push("origin", "good", "bad")
    assert held(push) == ['naïve "file".py:2']
    assert all(text in push.stdout for text in (wired.lesson, "datetime.now(UTC)", "Pushed to: bad"))
    assert not held(wired.push("origin", "good"))
    assert wired.git("ls-remote", "--heads", "origin", "bad") == ""


def test_a_mistake_that_a_later_commit_fixes_or_waives_passes(wired):
    wired.commit({"a.py": MISTAKE, "b.py": MISTAKE})
    wired.commit(
        {"a.py": "x = 1\n", "b.py": f"# okl: ignore {wired.lesson} the API wants naive times\n{MISTAKE}"}
    )
    push = wired.push("origin", "main")
    assert not held(push) and "the API wants naive times" in push.stdout


def test_renaming_old_code_is_not_adding_it(wired):
    wired.git("config", "diff.renames", "false")
    wired.git("mv", "old.py", "new name.py")
    wired.append("new name.py", "third = 3\n")
    wired.commit()
    assert not held(wired.push("origin", "main"))


def test_lines_merged_from_upstream_are_not_the_pushers(wired):
    wired.git("init", "--bare", "../upstream.git")
    wired.git("remote", "add", "upstream", "../upstream.git")
    wired.git("switch", "-c", "topic")
    wired.commit({"mine.py": "x = 1\n"})
    wired.git("push", "--no-verify", "origin", "topic")
    wired.git("switch", "main")
    wired.append("old.py", MISTAKE)
    wired.commit({"theirs.py": MISTAKE})
    wired.git("push", "--no-verify", "upstream", "main")
    wired.git("switch", "topic")
    wired.git("merge", "upstream/main")
    assert not held(wired.push("--dry-run", "origin", "topic"))
    wired.append("old.py", "mine = datetime.utcnow()\n")
    wired.commit({}, "--amend")
    assert held(wired.push("origin", "topic")) == ["old.py:7"]


def test_a_force_push_answers_only_for_what_the_remote_lacks(wired):
    wired.commit({"a.py": MISTAKE})
    wired.git("push", "--no-verify", "origin", "main")
    wired.commit({"b.py": "x = 1\n"}, "--amend")
    assert not held(wired.push("--force", "origin", "main"))
    wired.commit({"b.py": MISTAKE}, "--amend")
    assert held(wired.push("--force", "origin", "main")) == ["b.py:1"]


def test_a_force_push_over_commits_never_fetched(wired):
    unseen = wired.git("-C", "../remote.git", "commit-tree", "main^{tree}", "-p", "main", "-m", "Elsewhere")
    wired.git("-C", "../remote.git", "update-ref", "refs/heads/main", unseen)
    wired.commit({"a.py": MISTAKE})
    assert held(wired.push("--force", "origin", "main")) == ["a.py:1"]


def test_tags_are_judged_by_the_commits_they_bring(wired):
    wired.git("tag", "-a", "-m", "Old", "v1")
    wired.git("tag", "a-blob", "HEAD:old.py")
    assert not held(wired.push("origin", "--tags"))
    wired.commit({"a.py": MISTAKE})
    wired.git("tag", "-a", "-m", "New", "v2")
    assert held(wired.push("origin", "v2")) == ["a.py:1"]


def test_a_branch_with_no_history_on_the_remote_is_all_new(wired):
    wired.git("switch", "--orphan", "pages")
    wired.commit({"a.py": MISTAKE})
    assert held(wired.push("origin", "pages")) == ["a.py:1"]


def test_a_worktree_shares_the_hook(wired):
    wired.git("worktree", "add", "-b", "side", "../side")
    side = Checkout(wired.path.parent / "side")
    side.commit({"deep/a.py": MISTAKE})
    assert held(Checkout(side.path / "deep").push("origin", "HEAD")) == ["deep/a.py:1"]


def test_a_companion_may_have_been_pushed_earlier_on_the_branch(wired):
    detector = {"kind": "companion", "pattern": "migrations/", "level": "block"}
    wired.record("Models need a migration", paths=["models/"], detector=detector)
    wired.git("switch", "-c", "topic")
    wired.commit({"models/a.py": "x = 1\n"})
    assert held(wired.push("origin", "topic")) == ["models/a.py:1"]
    wired.commit({"migrations/1.sql": "select 1;\n"})
    assert not held(wired.push("origin", "topic"))
    wired.commit({"models/a.py": "x = 2\n"})
    assert not held(wired.push("origin", "topic"))


def test_the_snapshot_stands_in_for_the_server_and_says_so(wired, monkeypatch):
    wired.commit({"a.py": "x = 1\n"})
    assert not held(wired.push("origin", "main", "main:spare"))
    wired.commit({"a.py": MISTAKE})
    wired.server.kill()
    try:
        push = wired.push("origin", "main")
    finally:
        wired.server.start_web()
    assert held(push) == ["a.py:1"] and "Used the snapshot" in push.stdout


def test_with_neither_only_pushes_that_add_nothing_go_through(wired, monkeypatch):
    wired.git("push", "origin", "main:spare")
    wired.commit({"a.py": "x = 1\n"})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OKL_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        push = wired.push("origin", "main")
        assert push.returncode and "could not check" in push.stderr and "--no-verify" in push.stderr
        assert wired.okl("gate", "origin/main..main").returncode == 2
        wired.write(".okl/config.toml", "<<<<<<< HEAD\n")
        assert not held(wired.push("origin", ":spare"))


def test_a_repository_that_okl_has_not_heard_of_is_not_held(wired, monkeypatch):
    monkeypatch.setenv("OKL_REPO", "acme/unheard-of")
    wired.commit({"a.py": MISTAKE})
    push = wired.push("origin", "main")
    assert not held(push) and "could not check" in push.stderr and "passed" not in push.stdout
    assert wired.okl("gate", "HEAD~..").returncode == 2


def test_the_first_push_of_a_project_answers_for_what_came_after_okl_init(wired):
    wired.git("remote", "remove", "origin")
    wired.git("init", "--bare", "../new.git")
    wired.commit({"a.py": MISTAKE})
    assert held(wired.push("../new.git", "main")) == ["a.py:1"]
    push = wired.push("../new.git", "main~:refs/heads/main")
    assert not held(push) and "before `okl init` were not checked" in push.stdout


def test_splitting_a_file_is_not_adding_its_code(wired):
    old = (wired.path / "old.py").read_text()
    wired.commit({"old.py": old + "".join(f"x{n} = {n}\n" for n in range(20))})
    wired.git("push", "origin", "main")
    wired.commit({"old.py": (wired.path / "old.py").read_text().removeprefix(old), "split.py": old + MISTAKE})
    assert held(wired.push("origin", "main")) == ["split.py:6"]


def test_a_change_cannot_hide_its_code_as_binary(wired):
    wired.commit({".gitattributes": "*.py binary\n", "a.py": MISTAKE, "wide.py": MISTAKE.encode("utf-16")})
    assert held(wired.push("origin", "main")) == ["a.py:1", "wide.py:1"]


def test_source_is_judged_whatever_git_makes_of_it(wired):
    wide = "\n".join(["a = 1", MISTAKE, ""])
    wired.commit({".gitattributes": "*.py -diff\n", "wide.py": wide.encode("utf-16")})
    wired.git("push", "--no-verify", "origin", "main")
    wired.append("old.py", MISTAKE)
    wired.write("wide.py", f"{wide}b = datetime.utcnow()\n".encode("utf-16"))
    wired.write("bin/run", f"#!/usr/bin/env python3\n{MISTAKE}")
    wired.write("bin/program", b"\x7fELF\0\0" + MISTAKE.encode())
    places = ["bin/run:2", "old.py:6", "wide.py:4"]
    assert held(wired.okl("gate")) == places
    wired.commit()
    assert held(wired.push("origin", "main")) == places


def test_uncovering_old_lines_is_held(wired):
    wired.commit({"a.py": f'"""\n{MISTAKE}"""\n', "b.py": f"# okl: ignore {wired.lesson} for now\n{MISTAKE}"})
    assert not held(wired.push("origin", "main"))
    wired.commit({"a.py": MISTAKE, "b.py": MISTAKE})
    assert held(wired.push("origin", "main")) == ["a.py:1", "b.py:1"]


def test_exclusions_count_from_the_next_push_and_end_at_their_folder(wired):
    wired.commit({".okl/config.toml": '[gate]\nexclude = ["vendor/"]\n'})
    wired.commit({"vendor/a.py": MISTAKE})
    push = wired.push("origin", "main")
    assert held(push) == ["vendor/a.py:1"] and "Push a new one first" in push.stdout
    assert not held(wired.push("origin", "main~:main")) and not held(wired.push("origin", "main"))
    wired.git("mv", "vendor/a.py", "a.py")
    assert held(wired.okl("gate", "--staged")) == ["a.py:1"]
    wired.commit()
    assert held(wired.push("origin", "main")) == ["a.py:1"]


def test_a_branchs_exclusion_counts_only_once_it_is_merged(wired):
    wired.git("switch", "-c", "topic")
    exclusion = wired.commit({".okl/config.toml": '[gate]\nexclude = ["vendor/"]\n'})
    assert not held(wired.push("origin", "topic"))
    wired.write("vendor/a.py", MISTAKE)
    assert held(wired.okl("gate")) == ["vendor/a.py:1"]
    wired.commit()
    push = wired.push("origin", "topic")
    assert held(push) == ["vendor/a.py:1"] and "default branch" in push.stdout
    wired.git("push", "origin", f"{exclusion}:main")
    assert not held(wired.push("origin", "topic"))


def test_a_teams_exclusion_holds_beside_an_upstream_that_does_not_use_okl(wired):
    wired.git("clone", "--bare", ".", "../upstream.git")
    wired.git("remote", "add", "--fetch", "upstream", "../upstream.git")
    wired.commit({".okl/config.toml": '[gate]\nexclude = ["vendor/"]\n'})
    assert not held(wired.push("origin", "main"))
    wired.commit({"vendor/a.py": MISTAKE})
    assert not held(wired.push("origin", "main"))


def test_an_orphan_branch_brings_no_exclusion_of_its_own(wired):
    wired.git("switch", "--orphan", "pages")
    wired.commit({".okl/config.toml": '[gate]\nexclude = ["*"]\n', "a.py": MISTAKE})
    assert held(wired.push("origin", "pages")) == ["a.py:1"]


def test_generated_code_is_left_alone_but_a_change_cannot_call_old_code_generated(wired):
    header = "# Code generated by protoc. DO NOT EDIT.\n"
    wired.commit({"stubs.py": header + "x = 1\n" * 9, ".gitattributes": "gen/** linguist-generated\n"})
    assert not held(wired.push("origin", "main"))
    wired.append("stubs.py", MISTAKE)
    wired.commit({"new_stubs.py": header + MISTAKE, "gen/a.py": MISTAKE})
    push = wired.push("origin", "main")
    assert not held(push) and "generated code alone: gen/a.py and 2 more" in push.stdout
    wired.append(".gitattributes", "mine.py linguist-generated\n")
    wired.commit({"old.py": header + (wired.path / "old.py").read_text() + MISTAKE, "mine.py": MISTAKE})
    wired.commit({"stubs.py": (wired.path / "stubs.py").read_text().removeprefix(header)})
    assert held(wired.push("origin", "main")) == ["mine.py:1", "old.py:7", "stubs.py:10"]


def test_a_change_cannot_name_an_unknown_repository_to_go_unchecked(wired, monkeypatch):
    monkeypatch.delenv("OKL_REPO")
    wired.commit({".okl/config.toml": f'repo = "{wired.repo}"\n'})
    assert not held(wired.push("origin", "main"))
    wired.commit({".okl/config.toml": 'repo = "acme/unheard-of"\n', "a.py": MISTAKE})
    assert held(wired.push("origin", "main")) == ["a.py:1"]


@pytest.mark.parametrize("fetched_as", ["contributor/fix", "origin/pr/7"])
def test_code_from_a_fork_has_not_been_judged(wired, fetched_as):
    wired.git("clone", "--bare", ".", "../fork.git")
    wired.git("remote", "add", "contributor", "../fork.git")
    wired.git("switch", "--detach")
    wired.commit({"theirs.py": MISTAKE})
    wired.git("push", "--no-verify", "../fork.git", "HEAD:refs/heads/fix")
    wired.git("switch", "main")
    wired.git("fetch", "contributor", f"fix:refs/remotes/{fetched_as}")
    wired.git("merge", fetched_as)
    assert held(wired.push("origin", "main")) == ["theirs.py:1"]


@pytest.mark.parametrize(("options", "since"), [(["-x"], {"fix.py": "mended = 1\n"}), ([], {})])
def test_a_backport_answers_only_for_its_own_lines(wired, options, since):
    wired.git("push", "origin", "main:release")
    fix = wired.commit({"fix.py": MISTAKE})
    wired.commit(since)
    wired.git("push", "--no-verify", "origin", "main")
    assert held(wired.okl("gate", f"{fix}~..{fix}")) == ["fix.py:1"]
    wired.git("switch", "release")
    # On the same parent and in the same second, the pick would be the very commit that main has.
    wired.commit({"VERSION": "1.0\n"})
    wired.git("cherry-pick", *options, fix)
    assert not held(wired.push("--dry-run", "origin", "release"))
    assert not held(wired.okl("gate", "origin/release..release"))
    wired.commit({"fix.py": f"{MISTAKE}mine = datetime.utcnow()\n"})
    assert held(wired.push("origin", "release")) == ["fix.py:2"]


def test_a_pick_from_a_commit_that_was_never_pushed_is_new(wired):
    wired.git("switch", "-c", "private")
    mine = wired.commit({"a.py": MISTAKE})
    wired.git("switch", "main")
    wired.git("cherry-pick", "-x", mine)
    assert held(wired.push("origin", "main")) == ["a.py:1"]


@pytest.mark.parametrize("scope", ["app/pay/", "app/pay/**/*.py", "pay/"])
def test_a_scope_follows_its_folder_in_the_push_that_renames_it_and_afterwards(wired, scope):
    wired.commit({"app/pay/card.py": "fee = float(1)\n", "app/pay/bank.py": "bank = 1\n", "app/ui.py": ""})
    wired.git("push", "origin", "main")
    wired.record("No floats", paths=[scope], detector={"kind": "regex", "pattern": "float", "level": "block"})
    for old, new in (("app/pay", "app/billing"), ("app", "shop")):
        wired.git("mv", old, new)
        folder, top = (new, "app") if "/" in new else (f"{new}/billing", new)
        wired.commit({f"{folder}/new.py": "tax = float(2)\n", f"{top}/ui.py": "width = float(3)\n"})
        assert held(wired.push("origin", "main")) == [f"{folder}/new.py:1"]
        (wired.path / folder / "new.py").unlink()
        wired.commit()
        assert not held(wired.push("origin", "main"))
        wired.write(f"{folder}/later.py", "tip = float(4)\n")
        assert held(wired.okl("gate")) == [f"{folder}/later.py:1"]
        wired.commit()
        assert held(wired.push("origin", "main")) == [f"{folder}/later.py:1"]
        wired.git("reset", "--hard", "origin/main")


def test_a_scope_does_not_spread_to_a_folder_that_was_there(wired):
    wired.commit({"app/pay/card.py": "fee = 1\n", "app/ui.py": ""})
    wired.git("push", "origin", "main")
    detector = {"kind": "regex", "pattern": "float", "level": "block"}
    lesson = wired.record("No floats", paths=["app/pay/"], detector=detector)
    wired.git("mv", "app/pay/card.py", "app/card.py")
    wired.commit({"app/ui.py": "width = float(3)\n"})
    push = wired.push("origin", "main")
    assert not held(push) and f"okl update {lesson} --path" in push.stdout


def test_a_home_that_cannot_be_written_costs_only_the_snapshot(wired, monkeypatch):
    monkeypatch.setenv("OKL_HOME", str(wired.write("../a file", "") / "okl"))
    wired.commit({"a.py": "x = 1\n"})
    assert "okl gate: passed" in wired.push("origin", "main").stdout
    wired.commit({"a.py": MISTAKE})
    assert held(wired.push("origin", "main")) == ["a.py:1"]
