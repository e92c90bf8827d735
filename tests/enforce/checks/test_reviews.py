"""The server's reader reviews pull requests, where that is switched on."""

from tests.fake_github.routes.checks import check_runs
from tests.support import reviewer


def reviews(scene, files):
    pull = scene.repo.open_pull(files)
    scene.settle().advance(15)
    return [run for run in check_runs(scene.repo, pull.head.sha) if run["name"] == "okl review"]


def test_a_review_is_a_check_of_its_own_that_never_fails(connected, tmp_path, monkeypatch):
    lesson = connected.okl.record("Never evaluate input")
    monkeypatch.setenv("OKL_LLM_PROVIDER", "command")
    monkeypatch.setenv("OKL_LLM_COMMAND", reviewer.command(log := tmp_path / "asked.jsonl"))
    assert reviews(connected, {"a.py": "eval(a)\n"}) == [] and "eval" not in log.read_text()
    connected.configure(review=True)
    [run] = reviews(connected, {"b.py": "b = 1\neval(b)\n"})
    assert run["conclusion"] == "neutral"
    assert [(each["start_line"], each["title"].split()[0]) for each in run["annotations"]] == [(2, lesson)]
    assert reviews(connected, {"c.py": "c = 1\n"})[0]["conclusion"] == "success"
    monkeypatch.setenv("OKL_LLM_COMMAND", "false")
    [run] = reviews(connected, {"d.py": "d = 1\n"})
    assert (run["conclusion"], run["output"]["title"]) == ("neutral", "Could not review everything")
