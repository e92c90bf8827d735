"""With credentials: the fix that merged, the default branch, and a real push."""

import threading

import uvicorn

from app.application import create_app
from okl.base.times import DAY, MINUTE
from tests.fake_github.routes.checks import check_runs
from tests.support.deliveries import ADVICE
from tests.support.harness import TOKEN
from tests.support.servers import free_port, is_listening, wait_until

REMARKS = {
    "maya": ADVICE,
    "noor": "Please use `subprocess.run()` instead of `os.system()`, we always avoid the shell.",
    "omar": "`os.system()` is unsafe with user input. Our convention is `subprocess.run()`.",
}
CODE = {f"src/part{n}.py": "total = add(1, 2)  # not os.system(x)\n" * 50 for n in range(6)}


def review_three_times(scene):
    for number, (reviewer, remark) in enumerate(REMARKS.items()):
        path = f"src/job{number}.py"
        pull = scene.repo.open_pull({path: f"def job(command):\n    os.system(command + '{number}')\n"})
        pull.comment(remark, by=reviewer)
        pull.push({path: f"def job(command):\n    subprocess.run([command, '{number}'])\n"})
        pull.merge()
        scene.settle()
    scene.advance(2 * MINUTE)
    (detector,) = scene.okl.get("/detectors", repo="acme/shop")
    return detector


def test_a_point_raised_on_three_merges_and_enforced_holds_a_real_push(
    connected, checkout, monkeypatch, tmp_path
):
    connected.repo.push(CODE)
    lesson = review_three_times(connected)["lesson_id"]
    connected.okl.post(f"/lessons/{lesson}/detector/enforce")
    port = free_port()
    web = uvicorn.Server(uvicorn.Config(create_app(connected.okl.service), port=port, log_config=None))
    (thread := threading.Thread(target=web.run)).start()
    try:
        wait_until(lambda: is_listening(port), "the server")
        settings = {"OKL_URL": f"http://127.0.0.1:{port}", "OKL_TOKEN": TOKEN, "OKL_REPO": "acme/shop"}
        for name, value in (settings | {"HOME": tmp_path, "OKL_HOME": tmp_path / "client"}).items():
            monkeypatch.setenv(name, str(value))
        assert checkout.okl("init").returncode == 0
        checkout.commit({"deploy.py": "import os\n\nos.system('make deploy')\n"})
        held = checkout.push("origin", "main")
        assert held.returncode
        assert f"deploy.py:3: block: {lesson}" in held.stdout + held.stderr
        assert (
            "deploy.py:3: os.system('make deploy')\n1 finding in 1 of 2 files."
            in checkout.okl("detector", "test", lesson).stdout
        )

        checkout.commit({"deploy.py": "import subprocess\n\nsubprocess.run(['make', 'deploy'])\n"})
        assert checkout.push("origin", "main").returncode == 0
    finally:
        web.should_exit = True
        thread.join()


def test_old_code_proves_nothing_but_what_is_merged_after_the_rule_does(connected):
    connected.repo.push(CODE | {f"tools/old{n}.py": "os.system('ls')\n" for n in range(3)})
    detector = review_three_times(connected)
    assert (detector["level"], detector["backtest"]["outcome"]) == ("shadow", "inconclusive")
    pull = connected.repo.open_pull({".okl/config.toml": '[gate]\nexclude = ["tools/"]\n', "a.py": "x = 1\n"})
    assert not check_runs(connected.settle().repo, pull.head.sha)
    pull.merge()
    assert connected.settle().advance(DAY).okl.get("/detectors", repo="acme/shop")[0]["level"] == "warn"

    for number in range(2):
        connected.repo.open_pull({f"unreviewed{number}.py": "os.system('ls')\n"}).merge()
    backtest = connected.settle().advance(DAY).okl.get("/detectors", repo="acme/shop")[0]["backtest"]
    assert (backtest["outcome"], backtest["merged"]["places_hit"]) == ("failed", 2)


def test_a_companion_is_backtested_on_the_files_of_recent_merges(connected):
    companion = {"kind": "companion", "pattern": "uv.lock", "paths": ["pyproject.toml"]}
    route = f"/lessons/{connected.okl.record('Lock the dependencies', detector=companion)}/detector"
    for number in range(5):
        connected.repo.open_pull({"pyproject.toml": f"v{number}\n", "uv.lock": f"v{number}\n"}).merge()
    assert connected.settle().advance(2 * MINUTE).okl.get(route)["level"] == "warn"
    connected.repo.open_pull({"pyproject.toml": "alone\n"}).merge()
    assert connected.settle().advance(DAY).okl.get(route)["backtest"]["outcome"] == "failed"


def test_a_scope_follows_a_rename_in_its_pull_request_and_after_the_merge(connected):
    connected.repo.push({"app/pay/card.py": "fee = 1\n"})
    detector = {"kind": "regex", "pattern": "float", "level": "block"}
    lesson = connected.okl.record("No floats", paths=["app/pay/"], detector=detector)
    moved = {"app/pay/card.py": None, "app/billing/card.py": "fee = 1\n"}
    pull = connected.repo.open_pull(moved | {"app/billing/new.py": "float(1)\n"})
    assert check_runs(connected.settle().repo, pull.head.sha)[-1]["conclusion"] == "failure"
    pull.merge()
    assert connected.settle().okl.show(lesson)["paths"] == ["app/pay/", "app/billing/"]
