"""The process that keeps the ranker loaded between hooks."""

import json
import os
import socket
from itertools import count

import pytest

from okl.local.client.config import Config
from okl.local.rulebook import watching
from tests.local.rulebook.test_clones import BOOK, FILE, clone  # noqa: F401
from tests.support.servers import wait_until

SESSIONS = count()
TASK = "Add a datetime timestamp to old.py, using utcnow"


@pytest.fixture
def work(request):
    return request.getfixturevalue("clone")


def prompted(work):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": str(next(SESSIONS)), "prompt": TASK}
    return work.okl("hook", "claude", stdin=json.dumps(event))


def sockets(tmp_path):
    return list((tmp_path / "empty" / "briefers").glob("*"))


def test_later_hooks_load_no_ranker_and_brief_as_one_that_does(work, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    first, later = prompted(work), prompted(work)
    assert "numpy" not in later.stderr
    (address,) = sockets(tmp_path)
    assert address.parent.stat().st_mode & 0o077 == 0
    monkeypatch.setenv("OKL_LINGER_SECONDS", "0")
    alone = prompted(work)
    assert "numpy" in alone.stderr and sockets(tmp_path) == [address]
    assert "Use aware datetimes" in first.stdout == later.stdout == alone.stdout


def test_a_command_leaves_no_process(work, tmp_path):
    assert "Use aware datetimes" in work.okl("brief", TASK).stdout
    assert not sockets(tmp_path)


def test_it_ends_by_itself(work, tmp_path, monkeypatch):
    monkeypatch.setenv("OKL_LINGER_SECONDS", "1")
    assert "Use aware datetimes" in prompted(work).stdout
    wait_until(lambda: not sockets(tmp_path), "the process to end")


def test_a_socket_that_nobody_listens_on_is_replaced(work, tmp_path, monkeypatch):
    prompted(work)
    (address,) = sockets(tmp_path)
    address.unlink()
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(address))
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    again = prompted(work)
    assert "Use aware datetimes" in again.stdout and "numpy" not in again.stderr


def test_a_home_too_deep_for_a_socket_is_briefed_all_the_same(work, tmp_path, monkeypatch):
    monkeypatch.setenv("OKL_HOME", str(tmp_path / ("deep" * 40)))
    assert "Use aware datetimes" in prompted(work).stdout


@pytest.mark.parametrize("packed", [False, True])
def test_a_rulebook_counts_as_soon_as_it_reaches_the_default_branch(work, monkeypatch, packed):
    monkeypatch.setattr(watching, "_TICK_SECONDS", -60)
    monkeypatch.setattr(watching, "_COARSE_SECONDS", -60)
    rulebook, config, newer = (
        watching.WatchedRulebook(),
        Config(str(work.path)),
        BOOK.replace("aware", "zoned"),
    )
    work.commit({FILE: newer})
    if packed:
        work.git("pack-refs", "--all")
    assert rulebook.current(config).decode() == BOOK
    with monkeypatch.context() as without_git:
        without_git.setenv("PATH", os.devnull)
        assert rulebook.current(config).decode() == BOOK
    work.git("push", "origin", "main")
    assert rulebook.current(config).decode() == newer
