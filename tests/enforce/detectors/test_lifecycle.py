"""A detector's life in listen-only mode, where review hunks are all the code that okl sees."""

import pytest
from sqlalchemy import update

from okl.base.times import DAY, MINUTE
from okl.records.detectors.queries import current_detectors
from okl.records.detectors.tables import StoredDetector
from okl.records.repos.registry import repo_named
from tests.support.deliveries import ADVICE, HUNK, Pull

OS_SYSTEM = {"kind": "ast", "language": "python", "pattern": "os.system($$$)"}


def raise_on(okl, number, merged=True, association="MEMBER"):
    pull = Pull("acme/shop", number)
    comment = pull.comment(ADVICE, f"src/job{number}.py", HUNK, f"{association}{number}", association)
    okl.send(comment, *[pull.merge()] * merged)
    return pull, comment


def merge_code(okl, numbers, extra=""):
    hunk = "@@ -0,0 +1,250 @@\n" + "+total = add(1, 2)\n" * 250 + extra
    for number in numbers:
        pull = Pull("acme/shop", number)
        okl.send(pull.comment("Thanks!", f"src/part{number}.py", hunk), pull.merge())


def detector(okl):
    (found,) = okl.get("/detectors", repo="acme/shop")
    return found


def running(okl, repo="acme/shop"):
    with okl.service.read() as db:
        return current_detectors(db, repo_named(db, repo).id)


def test_a_draft_climbs_from_shadow_to_warn_and_falls_when_its_pattern_is_accepted(okl_on_both):
    okl = okl_on_both
    raise_on(okl, 1)
    okl.advance(MINUTE)
    first = detector(okl)
    assert (first["pattern"], first["level"]) == ("os.system($$$)", "shadow")
    assert first["backtest"]["outcome"] == "inconclusive"

    merge_code(okl, range(10, 20))
    okl.advance(DAY)
    assert (detector(okl)["backtest"]["outcome"], detector(okl)["level"]) == ("passed", "shadow")

    okl.post(f"/lessons/{first['lesson_id']}/approve")
    assert detector(okl)["level"] == "warn"
    raise_on(okl, 2)
    raise_on(okl, 3, merged=False)
    raise_on(okl, 4, association="NONE")
    assert detector(okl)["level"] == "warn"
    raise_on(okl, 5)
    assert (detector(okl)["level"], detector(okl)["pulls"]) == ("warn", [1, 2, 5])
    assert [each.level for each in running(okl)] == ["warn"]

    merge_code(okl, range(20, 23), "+os.system('ls')\n")
    okl.advance(DAY)
    assert (detector(okl)["backtest"]["outcome"], detector(okl)["level"]) == ("failed", "shadow")
    assert not running(okl)
    history = okl.show(first["lesson_id"])["history"]
    levels = [change["after"]["level"] for change in history if "level" in change["after"]]
    assert levels == ["warn", "shadow"]


def test_nothing_is_drafted_before_the_merge(okl):
    raise_on(okl, 1, merged=False)
    assert okl.get("/detectors", repo="acme/shop") == []
    reply = okl.request("POST", f"/lessons/{okl.lessons()[0]['id']}/detector/enforce", {})
    assert reply.status_code == 404
    assert "before its pull request has merged" in reply.text


def test_enforce_takes_a_maintainer_and_ends_with_the_lesson(okl):
    pull, comment = raise_on(okl, 1)
    okl.send(pull.reply(comment, "/okl enforce", by="stranger", association="NONE"))
    okl.send(pull.reply(comment, "/okl enforce sometimes"))
    assert detector(okl)["level"] == "shadow"
    okl.send(pull.reply(comment, "/okl enforce"))
    assert detector(okl)["level"] == "block"
    okl.send(pull.say(f"/okl enforce {detector(okl)['lesson_id']} warn"))
    assert detector(okl)["level"] == "warn"
    okl.send(pull.reply(comment, "/okl forget"))
    assert (detector(okl)["level"], running(okl)) == ("shadow", [])


def test_a_removed_or_written_pattern_is_not_drafted_over(okl):
    raise_on(okl, 1)
    route = f"/lessons/{detector(okl)['lesson_id']}/detector"
    okl.call("DELETE", route)
    raise_on(okl, 2)
    assert okl.get("/detectors", repo="acme/shop") == []
    okl.call("PUT", route, {"kind": "regex", "pattern": r"os\.(system|popen)"})
    raise_on(okl, 3)
    assert (detector(okl)["kind"], detector(okl)["pulls"]) == ("regex", [1, 2, 3])


def test_a_recorded_example_is_enough_for_a_draft(okl):
    example = {"path": "a.py", "before": "yaml.load(text)", "after": "yaml.safe_load(text)"}
    okl.record("Load YAML safely", example=example, paths=["src/"])
    (found,) = running(okl)
    assert (found.pattern, found.paths, found.fix) == (
        "yaml.load($$$)",
        ("src/",),
        "For example: yaml.safe_load(text)",
    )


def test_ten_dismissals_lower_an_enforced_detector_until_it_is_enforced_again(okl):
    route = f"/lessons/{okl.record('No shells')}/detector"
    okl.call("PUT", route, OS_SYSTEM | {"level": "block"})
    levels = [okl.post(f"{route}/dismiss", {"reason": f"script {n} needs one"})["level"] for n in range(10)]
    assert levels == ["block"] * 9 + ["warn"]
    assert okl.post(f"{route}/enforce")["level"] == "block"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"pattern": "os.system("}, "not one whole piece"),
        ({"language": "klingon"}, "Unknown language"),
        ({"kind": "regex", "pattern": "(?<=a)b"}, "look-around"),
        ({"kind": "regex", "pattern": "a\x00b"}, "invisible"),
        ({"kind": "companion", "pattern": "CHANGELOG.md"}, "needs `paths`"),
        ({"level": "loud"}, "level"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause_and_the_old_one_stays(okl, given, cause):
    route = f"/lessons/{okl.record('No shells')}/detector"
    okl.call("PUT", route, OS_SYSTEM)
    reply = okl.request("PUT", route, OS_SYSTEM | given)
    assert reply.status_code == 400
    assert cause in reply.json()["detail"]
    assert detector(okl)["pattern"] == OS_SYSTEM["pattern"]


def test_a_shared_detector_only_warns_elsewhere_and_tokens_stay_in_their_place(okl):
    lesson = okl.record("No shells")
    okl.record("Something else", repo="acme/site")
    route = f"/lessons/{lesson}/detector"
    okl.call("PUT", route, OS_SYSTEM | {"level": "block"})
    assert running(okl, "acme/site") == []
    okl.post(f"/lessons/{lesson}/share")
    assert [each.level for each in running(okl, "acme/site")] == ["warn"]

    neighbour, agent = okl.token("maintainer", "acme/site"), okl.token("agent", "acme/shop")
    assert okl.request("GET", route, token=neighbour).status_code == 404
    assert okl.request("GET", "/detectors", token=neighbour, repo="acme/shop").status_code == 403
    for token in (neighbour, agent):
        assert okl.request("POST", f"{route}/enforce", {"level": "shadow"}, token).status_code == 403
        assert okl.request("POST", f"{route}/dismiss", {"reason": "no"}, token).status_code == 403
        assert okl.request("DELETE", route, token=token).status_code == 403


def earn_block(okl):
    merge_code(okl, range(100, 110))
    for number in (1, 2, 3):
        raise_on(okl, number)
    okl.advance(DAY)
    assert "earned blocking" in detector(okl)["reason"]
    okl.post(f"/lessons/{detector(okl)['lesson_id']}/detector/enforce")
    return detector(okl)["lesson_id"]


def test_being_objected_to_again_and_again_does_not_lower_a_detector(okl):
    earn_block(okl)
    busy = Pull("acme/shop", 4)
    okl.send(*(busy.comment(ADVICE, f"src/busy{n}.py", HUNK) for n in range(13)), busy.merge())
    okl.advance(DAY)
    assert detector(okl)["level"] == "block"
    for number in range(5, 17):
        raise_on(okl, number)
    okl.advance(DAY)
    assert (detector(okl)["level"], detector(okl)["pulls"]) == ("block", list(range(1, 17)))


def test_one_that_came_to_block_in_an_older_store_goes_on_until_it_is_handed_back(okl):
    lesson = earn_block(okl)
    with okl.service.write() as db:
        db.execute(update(StoredDetector).values(ordered=None))
    raise_on(okl, 4)
    okl.advance(DAY)
    assert detector(okl)["level"] == "block"
    assert okl.post(f"/lessons/{lesson}/detector/enforce", {"level": "auto"})["level"] == "warn"


def blocking(okl):
    return {each.lesson_id: (each.pattern, each.paths) for each in running(okl) if each.level == "block"}


@pytest.mark.parametrize("undone_on", [0, 1])
def test_a_merge_hands_the_detector_over_with_its_scope_and_undoing_it_hands_it_back(okl, undone_on):
    pair = earn_block(okl), okl.record("Keep the scripts portable", paths=["scripts/"])
    before = blocking(okl)
    okl.post(f"/lessons/{pair[0]}/merge", {"into": pair[1]})
    okl.advance(DAY)
    assert blocking(okl) == {pair[1]: ("os.system($$$)", before[pair[0]][1] or ("*",))}
    okl.post(f"/lessons/{pair[undone_on]}/undo")
    okl.advance(DAY)
    assert blocking(okl) == before


def test_two_detectors_both_outlast_a_merge_and_end_with_the_survivor(okl):
    first = okl.record("No shells", detector=OS_SYSTEM | {"level": "block"})
    second = okl.record("No pipes", detector={"kind": "regex", "pattern": "popen", "level": "block"})
    before = blocking(okl)
    okl.post(f"/lessons/{first}/merge", {"into": second})
    assert blocking(okl) == before
    okl.post(f"/lessons/{second}/merge", {"into": (third := okl.record("Start programs directly"))})
    assert blocking(okl).keys() == {first, third}
    okl.post(f"/lessons/{third}/disable")
    assert blocking(okl) == {}
