"""The command line, as processes against a real server."""

import gzip
import json
import signal
import subprocess

import pytest

from tests.support.deliveries import ADVICE, merged_advice
from tests.support.harness import OKL, Deployment, environment


def run(*arguments, home, input="", **settings):
    env = environment(OKL_HOME=str(home), **settings)
    return subprocess.run(
        [OKL, *map(str, arguments)], env=env, input=input, cwd=home.parent, capture_output=True, text=True
    )


def recording(deliveries):
    return "".join(json.dumps(each) + "\n" for each in deliveries).encode()


def test_the_first_start_makes_its_secrets_and_signs_the_local_user_in(tmp_path):
    for name in ("app", "workers"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('the wrong package')")
    unset = {"OKL_ADMIN_TOKEN": "", "OKL_WEBHOOK_SECRET": "", "PYTHONPATH": str(tmp_path)}
    with Deployment(tmp_path, **unset) as server:
        token = tmp_path / "home/secrets/admin-token"
        assert token.stat().st_mode & 0o077 == 0
        assert server.url in server.log() and token.read_text() not in server.log()
        assert "No repository yet" in run("status", home=tmp_path / "home").stdout
        second = run("serve", "--port", 0, home=tmp_path / "home")
        assert (second.returncode, "Another okl is running" in second.stderr) == (2, True)
        assert server.kill(how=signal.SIGTERM) == 0


@pytest.mark.parametrize(
    "setting",
    [
        {"OKL_RETENTION_DAYS": "soon"},
        {"OKL_DATABASE_URL": "mysql://x"},
        {"OKL_REDIS_URL": "redis://x"},
        {"OKL_PROMOTE_PULLS": "0"},
    ],
)
def test_a_bad_setting_is_named_at_start(tmp_path, setting):
    done = run("serve", "--port", 0, home=tmp_path / "home", **setting)
    assert (done.returncode, next(iter(setting)) in done.stderr, "Traceback" in done.stderr) == (
        2,
        True,
        False,
    )


def test_a_maintainers_session(server):
    def okl(*arguments):
        done = server.cli(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    server.send(*merged_advice(1))
    okl(
        "record",
        "Keep [bold]markup[/bold] \x1b[31mliteral",
        "--body",
        "Why.",
        "--path",
        "src/",
        "--before",
        "a",
    )
    okl("update", "L-2", "--after", "b", "--severity", "high")
    shown = json.loads(okl("show", "L-2", "--json"))
    assert (shown["example"], shown["body"]) == ({"path": "", "before": "a", "after": "b"}, "Why.")
    assert "[bold]markup[/bold]" in (listed := okl("list")) and "\x1b" not in listed
    assert "It is candidate. It was raised and merged on #1." in okl("show", "1")
    assert "It is active" in okl("approve", "L-1")
    assert "It is retired" in okl("retire", "L-2", "--by", "L-1", "--reason", "the same")
    assert "It is active" in okl("undo", "L-2")
    assert "(undone)" in okl("show", "L-2", "--history")
    assert "example was 'a'" in okl("show", "L-2", "--history")
    assert [each["id"] for each in json.loads(okl("list", "--limit", 1, "--json"))["items"]] == ["L-2"]
    assert "replies=silent" in okl("settings", "replies=silent")
    assert "kim" in okl("trust", "Kim")
    assert "2 active" in okl("status")
    missing = server.cli("show", "L-99")
    assert (missing.returncode, missing.stderr) == (2, "okl: There is no lesson L-99.\n")


def test_login_checks_and_stores_a_token(server, tmp_path):
    token = server.cli("token", "create", "kim", "--role", "reader", "--repo", "acme/shop").stdout
    home = tmp_path / "laptop"
    assert run("login", server.url, home=home, input="wrong\n").returncode == 2
    assert "as kim: reader of acme/shop" in run("login", server.url, home=home, input=token).stdout
    assert run("list", "--repo", "acme/shop", home=home).stdout == "No lesson matches.\n"


def test_replay_needs_no_running_server_and_can_be_repeated(tmp_path):
    (file := tmp_path / "history.gz").write_bytes(gzip.compress(recording(merged_advice(1))))
    for _ in range(2):
        assert "acme/shop\n  1 candidate" in run("replay", file, home=tmp_path / "home").stdout


def test_replay_takes_files_as_editors_save_them_and_names_bad_lines(server, tmp_path):
    unused = {"event": "star", "delivery": 7, "payload": {}}
    broken = {"event": "pull_request", "payload": {"action": "opened"}}
    lines = recording([*merged_advice(1, ADVICE), unused, broken])
    (file := tmp_path / "history.jsonl").write_bytes(b"\xef\xbb\xbf" + lines.replace(b"\n", b"\r\n\r\n"))
    done = server.cli("replay", file)
    assert (done.returncode, "Replayed 2 of 4" in done.stdout, "Line 7: " in done.stdout) == (1, True, True)
    assert server.states() == ["candidate"]
    file.write_bytes(lines + b"not json\n")
    assert "Line 5 is not a recorded delivery" in server.cli("replay", file).stderr
    file.write_bytes(gzip.compress(lines)[:-20])
    assert "damaged" in server.cli("replay", file).stderr


def test_the_demo_tells_the_whole_story_and_leaves_the_users_store_alone(tmp_path):
    done = run("demo", home=tmp_path / "home", OKL_DATABASE_URL="postgresql://not-to-be-touched.invalid/okl")
    steps = [
        "It is held until #101 merges",
        "raised and merged on #101, #102, #103",
        "L-2  Regenerate `api/client.py` when `api/schema.yaml` changes",
        "3    L-1 ",
        "### L-1: ",
        "shop/export.py:3: block: L-1",
        "failed to push",
    ]
    positions = [done.stdout.index(step) for step in steps]
    assert positions == sorted(positions)
    assert not (tmp_path / "home").exists()
