import json
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest
import yaml

from okl.local.agents.briefings import refresh_snapshots
from okl.local.client.config import Config
from tests.support.checkout import MISTAKE, Checkout


def found(checkout, *arguments, stdin=""):
    done = checkout.okl("gate", "--json", *arguments, stdin=stdin)
    places = [f"{finding['path']}:{finding['line']}" for finding in json.loads(done.stdout)["findings"]]
    assert done.returncode == bool(places)
    return places


def test_each_way_to_name_a_change(wired):
    wired.commit({"committed.py": MISTAKE})
    wired.write("sub/staged.py", MISTAKE)
    wired.git("add", "-A")
    wired.write("sub/staged.py", "fixed = True\n")
    wired.write("[new].py", MISTAKE)
    (wired.path / "old.py").rename(wired.path / "moved.py")
    status = wired.git("status", "--porcelain")
    assert found(Checkout(wired.path / "sub")) == ["[new].py:1"]
    assert found(wired, "--staged") == ["sub/staged.py:1"]
    assert found(wired, "origin/main...HEAD") == ["committed.py:1"]
    assert found(wired, "--base", "origin/main") == ["[new].py:1", "committed.py:1"]
    assert wired.git("status", "--porcelain") == status


def test_with_nothing_uncommitted_it_says_how_to_check_commits(wired):
    wired.commit({"committed.py": MISTAKE})
    assert (done := wired.okl("gate")).returncode == 0 and "--base" in done.stderr
    wired.write("notes.txt", "fine\n")
    assert wired.okl("gate").stderr == ""


def test_a_given_diff_is_read_with_the_files_it_came_from(wired, tmp_path):
    example = '"""\n' + "x = 1\n" * 9 + "{}" + "x = 1\n" * 9 + '"""\n'
    wired.commit({"a.py": example.format("")})
    wired.commit({"a.py": example.format(MISTAKE), "b.py": MISTAKE})
    diff = wired.git("show") + "\n"
    wired.git("switch", "--detach", "HEAD~2")
    assert found(wired, "-", stdin=diff) == ["b.py:1"]
    assert "b.py:1" in found(Checkout(tmp_path), "--diff", "-", stdin=diff)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-"], "not a unified diff"),
        (["nope..HEAD"], "no commit 'nope'"),
        (["--diff", "nope"], "Cannot read"),
        (["--pre-push"], "Expected"),
    ],
)
def test_bad_input_is_never_a_pass(checkout, arguments, cause):
    done = checkout.okl("gate", *arguments, stdin="hello\n")
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_a_branch_cannot_exclude_its_own_mistake_from_a_range(wired):
    base = wired.commit({".okl/config.toml": '[gate]\nexclude = ["vendor/"]\n'})
    wired.commit({".okl/config.toml": '[gate]\nexclude = ["*"]\n', "vendor/a.py": MISTAKE, "b.py": MISTAKE})
    assert found(wired, f"{base}..") == ["b.py:1"]


def test_sarif_and_annotations_keep_odd_text_as_text(wired):
    detector = {"kind": "regex", "pattern": "stamp", "level": "warn"}
    lesson = wired.record("Name 100% of times", body="Say which.\n::error::no", detector=detector)
    wired.write("a, b:c.py", MISTAKE)
    [run] = json.loads(wired.okl("gate", "--format", "sarif").stdout)["runs"]
    assert {result["ruleId"]: result["level"] for result in run["results"]} == {
        wired.lesson: "error",
        lesson: "warning",
    }
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {wired.lesson, lesson}
    assert (
        run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%2C%20b%3Ac.py"
    )
    lines = wired.okl("gate", "--format", "github").stdout.splitlines()
    start = f"::warning file=a%2C b%3Ac.py,line=1,endLine=1,title=okl {lesson}::Name 100%25 of times%0A"
    assert len(lines) == 3 and any(line.startswith(start) for line in lines)


def test_the_pre_commit_definitions_run_the_gate(wired, monkeypatch):
    staged, pushed = (hook["entry"].split() for hook in yaml.safe_load(_shipped(".pre-commit-hooks.yaml")))
    wired.write("a.py", MISTAKE)
    wired.git("add", "-A")
    assert wired.run(*staged).returncode == 1
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", wired.git("rev-parse", "HEAD"))
    monkeypatch.setenv("PRE_COMMIT_TO_REF", wired.commit())
    wired.git("push", "--no-verify", "origin", "main:spare")
    wired.git("switch", "--detach", "HEAD~")
    assert "a.py:1" in wired.run(*staged, "a.py").stdout
    monkeypatch.setenv("PRE_COMMIT_REMOTE_NAME", "origin")
    assert wired.run(*pushed, "a.py").returncode == 0
    monkeypatch.setenv("PRE_COMMIT_TO_REF", wired.commit({"b.py": MISTAKE}))
    assert "b.py:1" in wired.run(*pushed, "b.py").stdout


def test_pre_commit_and_the_action_install_every_library_that_the_gate_can_reach():
    staged, pushed = (
        hook["additional_dependencies"] for hook in yaml.safe_load(_shipped(".pre-commit-hooks.yaml"))
    )
    assert staged == pushed and " ".join(staged) in _shipped("action.yml")
    graph = grimp.build_graph("okl", include_external_packages=True, cache_dir=None)
    reached = graph.find_upstream_modules("okl.local.gate.command")
    libraries = {name for name in reached if not name.startswith("okl")} - sys.stdlib_module_names
    libraries -= {"pydantic_ai", "anthropic", "openai"}  # the `llm` extra, whose absence is explained
    owners = packages_distributions()
    assert {owners[name][0].replace("_", "-") for name in libraries} == set(staged[1:])


def test_files_that_pre_commit_names_are_checked_whole_unless_they_are_staged(wired):
    assert found(wired, "--pre-commit", "old.py") == ["old.py:3"]
    wired.append("old.py", "third = 3\n")
    wired.git("add", "-A")
    assert found(wired, "--pre-commit", "old.py") == []


def test_the_actions_script_checks_a_new_branch(wired, tmp_path, monkeypatch):
    (tmp_path / "okl").symlink_to(Path(wired.run("sh", "-c", "command -v okl").stdout.strip()).parent.parent)
    wired.git("switch", "-c", "topic")
    given = {
        "BASE": "0" * 40,
        "TIP": wired.commit({"a.py": MISTAKE}),
        "DEFAULT_BRANCH": "main",
        "SARIF": "out",
    }
    for name, value in (given | {"RUNNER_TEMP": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    done = wired.run(
        "bash", "-eo", "pipefail", "-c", yaml.safe_load(_shipped("action.yml"))["runs"]["steps"][-1]["run"]
    )
    assert done.returncode == 1 and done.stdout.startswith("::error file=a.py,line=1")
    assert json.loads((wired.path / "out").read_text())["version"] == "2.1.0"


def _shipped(name):
    return (Path(__file__).parents[3] / name).read_text()


def test_advice_comes_from_the_server_or_the_snapshot_and_can_be_switched_off(wired, monkeypatch):
    code = "reply = requests.get(url, verify=False)\n"
    lesson = wired.record(
        "Certificates matter: `requests.get` with `verify=False`", example={"path": "a.py", "before": code}
    )
    wired.write('a "b".py', code)
    done = wired.okl("gate")
    assert done.returncode == 0 and f"May apply: {lesson}" in done.stdout
    with monkeypatch.context() as revoked:
        revoked.setenv("OKL_TOKEN", "revoked")
        assert "were not compared" in wired.okl("gate").stdout
    refresh_snapshots(Config())
    with monkeypatch.context() as revoked:
        revoked.setenv("OKL_TOKEN", "revoked")
        assert all(text in wired.okl("gate").stdout for text in (f"May apply: {lesson}", "Used the snapshot"))
    wired.write(".okl/config.toml", "[gate]\nadvice = false\n")
    assert wired.okl("gate").stdout == "okl gate: passed.\n"


def test_an_excluded_file_still_counts_as_a_companion(wired):
    detector = {"kind": "companion", "pattern": "generated/", "level": "block"}
    wired.record("Regenerate the stubs", paths=["*.proto"], detector=detector)
    wired.write(".okl/config.toml", '[gate]\nexclude = ["generated/"]\n')
    wired.write("a.proto", "message A {}\n")
    assert found(wired) == ["a.proto:1"]
    wired.write("generated/a.py", "class A: ...\n")
    assert found(wired) == []


def test_exported_lessons_may_name_their_mistake(wired):
    wired.record("Never write FIXME", detector={"kind": "regex", "pattern": "FIXME", "level": "block"})
    wired.write("AGENTS.md", "FIXME\n")
    assert wired.okl("export", "agents").returncode == wired.okl("export", "cursor").returncode == 0
    assert found(wired) == ["AGENTS.md:1"]


def test_a_merge_in_progress_answers_only_for_its_own_lines(wired):
    wired.git("switch", "-c", "theirs")
    wired.commit({"theirs.py": MISTAKE})
    wired.git("switch", "main")
    wired.git("merge", "--no-ff", "--no-commit", "theirs")
    wired.append("theirs.py", "mine = datetime.utcnow()\n")
    assert (found(wired, "--staged"), found(wired)) == ([], ["theirs.py:2"])
