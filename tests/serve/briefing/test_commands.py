import json
import subprocess

from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.client.snapshot import SNAPSHOT, refresh_snapshot
from tests.engine.briefing.lessons import CLOCK, CLOCK_TASK, adding


def test_brief_search_outcome_and_stats(server, tmp_path, monkeypatch):
    lesson = server.record(**CLOCK)
    assert f"### {lesson}: Use aware datetimes" in server.cli("brief", "--task", CLOCK_TASK).stdout
    assert server.cli("brief", "--task", "--force").stdout == "No lesson applies.\n"
    piped = server.cli(
        "brief", "--diff", "-", "--explain", "--json", input=adding("a.py", "datetime.utcnow()")
    )
    assert "Why: resembles the change to a.py" in json.loads(piped.stdout)["markdown"]
    missing = server.cli("brief", "--diff", "absent.patch")
    assert (missing.returncode, "absent.patch cannot be read" in missing.stderr) == (2, True)
    assert lesson in server.cli("search", "naive", "datetime").stdout
    assert server.cli("outcome", lesson, "helped").returncode == 0
    assert "Outcomes: 1 helped" in server.cli("stats").stdout

    for name, value in server.client_env().items():
        monkeypatch.setenv(name, value)
    refresh_snapshot(Client(Config()), SNAPSHOT, "/snapshot")
    server.kill()
    away = server.cli("brief", CLOCK_TASK).stdout
    assert lesson in away
    assert "Used the snapshot" in away


def test_a_path_is_read_from_where_the_command_is_run(server, tmp_path):
    lesson = server.record(**CLOCK, paths=["billing/**"])
    (folder := tmp_path / "work" / "billing").mkdir(parents=True)
    (folder / "due.py").touch()
    subprocess.run(["git", "init", "-q", folder.parent], check=True)
    assert lesson in server.cli("brief", "--path", "due.py", cwd=folder).stdout
