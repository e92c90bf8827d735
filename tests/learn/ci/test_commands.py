"""`okl explain` and `okl ci`, as real processes."""

import gzip
import json
import subprocess

from okl.cli.explaining import print_limits
from tests.engine.ci.logs import STALE_CLIENT, actions_log
from tests.fake_github.scene import Scene
from tests.learn.ci.story import STALE, failures, forget_the_client
from tests.support.harness import OKL, SECRET, environment
from tests.support.servers import free_port


def explain_alone(tmp_path, *arguments, log=b""):
    env = environment(OKL_HOME=str(tmp_path), OKL_URL=f"http://127.0.0.1:{free_port()}", OKL_TOKEN="t")
    command = [OKL, "explain", "--repo", "acme/shop", *arguments]
    return subprocess.run(command, input=log, env=env, cwd=tmp_path, capture_output=True)


def test_with_no_server_there_is_an_excerpt_and_a_notice(tmp_path):
    done = explain_alone(tmp_path, "-", "--json", log=STALE)
    found = json.loads(done.stdout)
    assert done.returncode == 0
    assert {"line": 11, "text": STALE_CLIENT} in found["excerpt"]
    assert found["fingerprint"]
    assert found["lessons"] == []
    assert "Lessons were not checked" in found["notices"][0]


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "job.log.gz").write_bytes(gzip.compress(STALE))
    for name, cause in (("job.log.gz", b"is compressed"), ("absent.log", b"No such file")):
        done = explain_alone(tmp_path, name)
        assert (done.returncode, done.stdout) == (2, b"")
        assert cause in done.stderr


def test_sent_logs_are_counted(server):
    server.record("Something")
    send = ("ci", "send", "--job", "jenkins", "--sha", "a" * 40, "--pr", "4")
    assert server.cli(*send, input=actions_log("make", "KeyError: 'zone'")).returncode == 0
    assert "jenkins passed" in server.cli(*send, "--passed").stdout
    server.settle()
    assert server.cli("ci", "failures", "--flaky").stdout.split("\n")[1].split()[:5] == [
        "1",
        "0",
        "1",
        "0",
        "jenkins",
    ]
    assert "Seen in CI on 1 commit: 1 flaky." in server.cli("explain", input="KeyError: 'zone'").stdout


def test_a_person_and_an_agent_get_the_lesson_for_the_same_error(server, github):
    repo, app = github.repo(), github.app()
    server.post(
        "/github/app", {"url": github.url, "webhook_secret": SECRET, "app_id": app.id, "private_key": app.pem}
    )
    Scene(server, github, repo).listen(SECRET)
    app.install(repo)
    server.settle()
    forget_the_client(repo).merge()
    github.flush()
    server.settle()
    assert server.states() == ["candidate"]

    title = "Regenerate `api/client.py`"
    assert title in server.cli("explain", input=STALE.decode()).stdout
    event = {"hook_event_name": "PostToolUseFailure", "session_id": "s", "cwd": str(server.folder)}
    event |= {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": f"Exit code 2\n{STALE_CLIENT}"}
    assert title in server.cli("hook", "claude", input=json.dumps(event)).stdout


def test_a_fix_too_large_to_read_is_reported(okl, connected, capsys):
    forget_the_client(connected.repo, **{f"assets/{number}.txt": "a\n" for number in range(300)})
    connected.settle()
    print_limits(failures(okl))
    assert "On 1 commit the fix taught nothing" in capsys.readouterr().out
