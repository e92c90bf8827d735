"""With no server running, commands work on this machine's store, or else on the committed rulebook."""

import json
import os
import shutil
import socket
import threading

import pytest

from okl.cli.main import run
from okl.cli.servers import local_store
from okl.local.agents.briefings import refresh_snapshots
from okl.local.client import config
from okl.local.client.http import Client
from okl.local.client.logins import save_login
from okl.local.gate.command import main as gate
from tests.local.rulebook.test_clones import BOOK, FILE
from tests.support.deliveries import merged_advice
from tests.support.harness import InProcess
from tests.support.servers import free_port

RULE = "Always use `subprocess.run()`"


@pytest.fixture
def typed(checkout, tmp_path, monkeypatch, capsys):
    for name in [name for name in os.environ if name.startswith("OKL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OKL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OKL_REPO", "acme/shop")
    monkeypatch.chdir(checkout.path)
    # Both would change this process for the tests that follow.
    monkeypatch.setattr("okl.wiring.startup.configure_logging", lambda *_: None)
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)

    def typed(*arguments, exits=0):
        status, said = run(list(arguments)), "".join(capsys.readouterr())
        assert (status, Client.stand_in) == (exits, None), said
        return said

    return typed


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    with InProcess(home := tmp_path_factory.mktemp("learned")) as okl:
        okl.send(*merged_advice(1), *merged_advice(2, "Never call `eval()`.", association="NONE", by="kim"))
    return home


@pytest.fixture
def store(learned, tmp_path):
    (shutil.copytree(learned, tmp_path / "home") / "secrets").mkdir(exist_ok=True)
    (tmp_path / "home/secrets/admin-token").write_text("okl_own")


def commit(checkout, files=None):
    checkout.commit(files)
    checkout.git("push", "origin", "main")


def test_lessons_are_looked_at_and_changed_with_no_server(typed, store):
    assert RULE in typed("list") and RULE in typed("show", "L-1")
    assert RULE in (briefing := typed("brief", "call os.system")) and "Agents are told this only" in briefing
    assert "`eval()`" in typed("list", "--waiting")
    typed("trust", "kim")
    assert "No lesson matches" in typed("list", "--waiting")
    typed("record", "Log instead of printing")
    assert typed("list").count("Log instead") == 1
    assert "needs a server" in typed("dashboard", exits=2)


def test_the_store_follows_the_committed_rulebook_and_says_when_that_is_behind(typed, store, checkout):
    typed("export", "rulebook")
    commit(checkout, {FILE: (checkout.path / FILE).read_text().replace("Always use", "Only use")})
    assert "Only use" in (shown := typed("show", "L-1")) and "okl export" not in shown
    assert "okl export rulebook" in typed("disable", "L-1")
    commit(checkout, {FILE: (checkout.path / FILE).read_text() + '[no-print]\ntitle = "Log instead"\n'})
    assert "Log instead" in typed("show", "no-print")


def test_it_goes_on_once_okl_serve_has_stopped(typed, store):
    save_login(f"http://127.0.0.1:{free_port()}", "okl_own")
    assert RULE in typed("list")


@pytest.mark.parametrize("named_by", ["login", "variable", "checkout"])
def test_a_teams_server_that_is_down_is_named(typed, store, checkout, monkeypatch, named_by):
    save_login(url := f"http://127.0.0.1:{free_port()}", "okl_teams" if named_by != "variable" else "okl_own")
    if named_by == "variable":
        monkeypatch.setenv("OKL_URL", url)
    elif named_by == "checkout":
        save_login(url, None)
        checkout.write(config.CONFIG_FILE, f'url = "{url}"')
    assert url in typed("list", exits=2) and url in typed("brief", "call os.system", exits=2)
    commit(checkout, {FILE: BOOK})
    for said in (typed("list"), typed("show", "L-7")):
        assert url in said and "Use aware datetimes" in said and RULE not in said


def test_a_request_that_may_have_arrived_is_not_sent_again(typed, store):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        save_login(f"http://127.0.0.1:{listener.getsockname()[1]}", "okl_own")
        hanging_up = threading.Thread(target=lambda: listener.accept()[0].close())
        hanging_up.start()
        assert "cannot be reached" in typed("record", "Log instead of printing", exits=2)
        hanging_up.join()
    assert "Log instead" not in typed("list")


def test_hooks_and_the_gate_do_not_open_the_store(typed, store, checkout):
    checkout.write("new.py", "os.system(command)\n")
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(checkout.path), "prompt": "call os.system"}
    assert RULE not in checkout.okl("hook", "claude", stdin=json.dumps(event)).stdout
    assert checkout.okl("gate").returncode == 2


def test_a_clone_lists_its_rulebook_and_no_store_is_created(typed, checkout, tmp_path):
    for command in (["list"], ["record", "Log"], ["export", "rulebook"], ["brief", "anything"]):
        assert "`okl learn`" in typed(*command, exits=2)
    commit(checkout, {FILE: BOOK})
    assert [line.split()[0] for line in typed("list").splitlines()] == ["Id", "cents", "L-7"]
    assert "There are more" in typed("list", "--limit", "1")
    assert "No lesson matches" in typed("list", "--kind", "ci")
    assert "cents" in (found := typed("search", "prices")) and "L-7" not in found
    assert f"edit {FILE}" in typed("disable", "L-7", exits=2)
    assert not (tmp_path / "home/okl.db").exists()


def test_a_rulebooks_id_does_not_reach_another_repositorys_lesson(typed, store, checkout, monkeypatch):
    monkeypatch.setenv("OKL_REPO", "acme/mill")
    commit(checkout, {FILE: BOOK.replace("acme/shop", "acme/mill").replace("L-7", "L-1")})
    assert "Use aware datetimes" in typed("list") and "Use aware datetimes" in typed("show", "L-1")
    assert f"edit {FILE}" in typed("disable", "L-1", exits=2)


@pytest.mark.parametrize(
    ("change", "exits"), [(["disable", "L-1"], 0), (["erase", "repo", "acme/shop", "--yes"], 2)]
)
def test_a_change_reaches_the_snapshots_that_okl_serve_left(typed, store, checkout, change, exits):
    save_login(f"http://127.0.0.1:{free_port()}", "okl_own")
    typed("detector", "set", "L-1", "os[.]system", "--kind", "regex", "--level", "block")
    with local_store():
        refresh_snapshots(config.Config())
    checkout.write("new.py", "os.system(command)\n")
    assert gate([]) == 1 and RULE in typed("brief", "call os.system")
    typed(*change)
    assert gate([]) == exits and RULE not in typed("brief", "call os.system")
