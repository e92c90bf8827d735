import pytest

from okl.base.times import MINUTE
from okl.records.inbox.receive import receive
from tests.fake_github.routes.checks import check_runs, statuses
from tests.support.harness import SECRET

MISTAKE, FIXED = "os.system(command)\n", "subprocess.run(command)\n"


def rule(scene, level="block", title="No shells", **detector):
    detector = {"kind": "ast", "language": "python", "pattern": "os.system($$$)", "level": level} | detector
    return scene.okl.record(title, body="Use `subprocess.run()`.", detector=detector)


def opened(scene, files, **options):
    pull = scene.repo.open_pull(files, **options)
    scene.settle()
    return pull


def latest(scene, pull):
    return check_runs(scene.repo, pull.head.sha)[-1]


def detector(scene, lesson):
    return scene.okl.get(f"/lessons/{lesson}/detector")


def signals(scene, lesson):
    return sorted(signal["kind"] for signal in scene.okl.show(lesson)["signals"])


def queue(scene, pull):
    head = pull.enqueue()
    scene.settle()
    return check_runs(scene.repo, head.sha)[-1]


def test_a_head_fails_until_it_is_fixed_and_the_merge_records_the_fix(connected):
    lesson = rule(connected)
    connected.repo.push({"job.py": MISTAKE + '"""\n' + "text\n" * 9 + '"""\n'})
    files = {"job.py": MISTAKE + '"""\n' + "text\n" * 5 + MISTAKE + "text\n" * 4 + '"""\n', "new.py": MISTAKE}
    pull = opened(connected, files, fork=True)
    run = latest(connected, pull)
    assert run["conclusion"] == "failure"
    (note,) = run["annotations"]
    assert (note["path"], note["start_line"], note["title"]) == ("new.py", 1, f"{lesson} No shells")
    assert "subprocess.run()" in note["message"]

    pull.push({"new.py": FIXED})
    connected.settle()
    assert latest(connected, pull)["conclusion"] == "success"
    pull.merge()
    connected.settle()
    assert detector(connected, lesson)["findings"] == {"fixed": 1}
    assert signals(connected, lesson) == ["finding_fixed"]


def test_ignored_and_waived_findings_are_counted_at_the_merge(connected):
    lesson = rule(connected, "warn")
    pull = opened(connected, {"a.py": MISTAKE, "b.py": MISTAKE})
    pull.push({"b.py": f"os.system(command)  # okl: ignore {lesson} <b>needs</b> a shell, @noor\n"})
    run = latest(connected.settle(), pull)
    assert run["conclusion"] == "neutral"
    assert "a shell" in run["output"]["summary"]
    assert "<b>" not in run["output"]["summary"] and "@noor" not in run["output"]["summary"]
    assert signals(connected, lesson) == []
    pull.merge()
    connected.settle()
    assert detector(connected, lesson)["findings"] == {"ignored": 1, "waived": 1}
    assert signals(connected, lesson) == ["finding_ignored", "finding_waived"]


def test_a_maintainers_dismissal_clears_the_head_and_its_merge_group(connected):
    lesson = rule(connected)
    pull = opened(connected, {"a.py": MISTAKE})
    pull.say("/okl dismiss it is fine", by="ana")
    assert queue(connected, pull)["conclusion"] == latest(connected, pull)["conclusion"] == "failure"
    pull.say("/okl dismiss the installer needs a shell")
    run = latest(connected.settle(), pull)
    assert (run["conclusion"], run["annotations"]) == ("success", [])
    assert "dismissed by maya" in run["output"]["summary"]
    assert f"Dismissed 1 of {lesson}'s findings" in pull.bot_comments[-1].body
    assert queue(connected, pull)["conclusion"] == "success"
    assert latest(connected, opened(connected, {"a.py": MISTAKE + FIXED}))["conclusion"] == "failure"


@pytest.mark.parametrize(("method", "applied"), [("POST", True), ("PATCH", True), ("PATCH", False)])
def test_a_retry_does_not_duplicate_annotations(connected, method, applied):
    rule(connected)
    connected.github.fail(method, r"/check-runs", 502, applied=applied, times=1)
    pull = opened(connected, {"a.py": "".join(f"os.system('{n}')\n" for n in range(120))})
    connected.advance(MINUTE)
    (run,) = check_runs(connected.repo, pull.head.sha)
    assert [note["start_line"] for note in run["annotations"]] == list(range(1, 121))


def test_a_check_follows_its_detector_and_can_be_run_again(connected):
    lesson = rule(connected)
    pull = opened(connected, {"a.py": MISTAKE})
    connected.okl.post(f"/lessons/{lesson}/detector/enforce", {"level": "warn"})
    connected.settle().okl.post(f"/lessons/{lesson}/disable")
    connected.settle()
    asked = {"name": "okl", "head_sha": pull.head.sha}
    connected.repo.emit("check_run", "maya", action="rerequested", check_run=asked)
    conclusions = [run["conclusion"] for run in check_runs(connected.settle().repo, pull.head.sha)]
    assert conclusions == ["failure", "neutral", "success", "success"]
    pull.merge()
    assert signals(connected.settle(), lesson) == ["disable"]


def test_settings_come_from_the_base_branch(connected):
    rule(connected)
    files = {".okl/config.toml": '[gate]\nexclude = ["vendor/"]\n', "vendor/a.py": MISTAKE}
    pull = opened(connected, files)
    assert latest(connected, pull)["conclusion"] == "failure"
    pull.merge()
    assert latest(connected, opened(connected, {"vendor/b.py": MISTAKE}))["conclusion"] == "success"
    rule(connected, kind="companion", language=None, pattern="vendor/", paths=["go.mod"])
    assert (
        latest(connected, opened(connected, {"go.mod": "v2\n", "vendor/c": "v2\n"}))["conclusion"]
        == "success"
    )
    connected.repo.push({".okl/config.toml": "[gate\n"})
    run = latest(connected, opened(connected, {"c.py": FIXED}))
    assert run["conclusion"] == "neutral"
    assert "is not valid" in run["output"]["summary"]


def test_a_diff_too_large_is_unchecked_and_its_findings_are_not_called_fixed(connected):
    lesson = rule(connected)
    pull = opened(connected, {"a.py": MISTAKE, "__init__.py": ""})
    pull.push({"a.py": MISTAKE + "x = 1\n" * 30_000})
    run = latest(connected.settle(), pull)
    assert (run["conclusion"], run["output"]["title"]) == ("neutral", "Part of the change is unchecked")
    assert "__init__" not in run["output"]["summary"]
    assert detector(connected, lesson)["findings"] == {"open": 1}
    many = opened(connected, {f"docs/{n}.md": "text\n" for n in range(301)})
    assert latest(connected, many)["conclusion"] == "success"
    assert "only the first 300" in queue(connected, many)["output"]["summary"]


def test_nothing_is_posted_without_a_visible_rule_or_for_history(connected):
    opened(connected, {"a.py": MISTAKE}).close()
    lesson = rule(connected, "shadow")
    pull = opened(connected, {"b.py": MISTAKE})
    assert detector(connected, lesson)["findings"] == {"shadow": 1}
    pull.close()
    connected.settle().okl.post(f"/lessons/{lesson}/detector/enforce")
    old = {
        "action": "opened",
        "repository": connected.repo.json(),
        "pull_request": pull.json() | {"number": 99, "state": "open"},
    }
    with connected.okl.service.write() as db:
        receive(db, "pull_request", "replayed", old, live=False)
    assert not connected.settle().repo.state["check_runs"]


def test_a_token_posts_a_status(polling):
    lesson = rule(polling)
    pull = polling.repo.open_pull({"a.py": MISTAKE})
    polling.advance(5 * MINUTE).advance(5 * MINUTE)
    (status,) = statuses(polling.repo, pull.head.sha)
    assert (status["state"], status["description"]) == ("failure", f"1 blocking: {lesson} at a.py:1")


@pytest.mark.parametrize(("code", "state"), [(MISTAKE, "failure"), (FIXED, "success")])
def test_polling_answers_a_merge_queue(polling, code, state):
    rule(polling)
    head = polling.repo.open_pull({"a.py": code}).enqueue()
    polling.advance(5 * MINUTE).advance(5 * MINUTE)
    assert [status["state"] for status in statuses(polling.repo, head.sha)] == [state]


def test_a_token_with_a_webhook_answers_a_merge_queue_at_once(polling):
    rule(polling)
    polling.listen(SECRET)
    head = polling.repo.open_pull({"a.py": FIXED}).enqueue()
    assert [status["state"] for status in statuses(polling.settle().repo, head.sha)] == ["success"]


def test_a_diff_that_github_refuses_to_list_is_said_to_be_unchecked(connected):
    rule(connected)
    pull = connected.repo.open_pull({"a.py": MISTAKE})
    pull.is_huge = True
    run = latest(connected.settle(), pull)
    assert run["conclusion"] == "neutral"
    assert "could not check" in run["output"]["summary"]


def test_so_is_a_merge_group_that_it_refuses_to_compare(connected):
    rule(connected)
    pull = opened(connected, {"a.py": MISTAKE})
    connected.github.fail("GET", "/compare/", 422)
    assert "could not check" in queue(connected, pull)["output"]["summary"]


def test_open_pull_requests_are_checked_when_the_first_detector_appears(connected):
    wrong, right = opened(connected, {"a.py": MISTAKE}), opened(connected, {"b.py": FIXED})
    rule(connected)
    connected.settle()
    assert [latest(connected, pull)["conclusion"] for pull in (wrong, right)] == ["failure", "success"]


def test_switching_checks_on_again_catches_up(connected):
    rule(connected)
    pull = opened(connected.settle().configure(check_runs=False), {"a.py": MISTAKE})
    assert check_runs(connected.repo, pull.head.sha) == []
    assert latest(connected.configure(check_runs=True), pull)["conclusion"] == "failure"


def test_a_backport_answers_only_for_its_own_lines(connected):
    rule(connected)
    connected.repo.push({"VERSION": "1.0\n"}, branch="release")
    fix = connected.repo.push({"kept.py": MISTAKE, "mended.py": MISTAKE})
    connected.repo.push({"mended.py": FIXED})
    private = connected.repo.push({"private.py": MISTAKE}, branch="private")
    pull = opened(connected, {"kept.py": MISTAKE}, base="release")
    assert latest(connected, pull)["conclusion"] == "success"
    pull.push({"mended.py": MISTAKE}, f"Fix\n\n(cherry picked from commit {fix.sha})")
    assert latest(connected.settle(), pull)["conclusion"] == "success"
    changes = {"kept.py": MISTAKE + "os.system(mine)\n", "private.py": MISTAKE}
    pull.push(changes, f"More\n\n(cherry picked from commit {private.sha})")
    notes = latest(connected.settle(), pull)["annotations"]
    assert [(note["path"], note["start_line"]) for note in notes] == [("kept.py", 2), ("private.py", 1)]
