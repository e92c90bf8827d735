"""Real pushes, through the installed hook, to a real server."""

import re
import socket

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
    push = wired.push("origin", "main")
    assert held(push) == ["a.py:1"] and "Not checked: wide.py" in push.stdout
