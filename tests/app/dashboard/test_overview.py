"""The overview's figures."""

import html
import re

from hypothesis import given
from hypothesis import strategies as st

from okl.admin.insights.series import series_of
from okl.base.times import DAY, moment
from okl.serve.briefing.log import write_log
from tests.app.dashboard.surfer import PRINTING, SHOP, Surfer, charts, words
from tests.enforce.checks.test_check_runs import FIXED, MISTAKE, opened, rule
from tests.learn.ci.story import BUG, STALE, change_schema, green, red
from tests.support.deliveries import ADVICE, REPEATS, Pull, merged_advice

OVERVIEW = f"{SHOP}/overview"
TRENDS = ("still_repeated", "stopped", "too_early")


@given(st.lists(st.tuples(st.integers(15_000, 21_000), st.sampled_from("ab"), st.integers(1, 9)), min_size=1))
def test_a_series_loses_no_count_and_stays_short(counts):
    series = series_of(counts, "ab")
    assert series.starts == sorted(set(series.starts)) and len(series.starts) < 80
    for name, line in series.lines.items():
        assert sum(line) == sum(count for _, each, count in counts if each == name)


def follow(surfer, page, text):
    """The page behind the link that starts with these words."""
    links = re.findall(r'<a [^>]*href="([^"]*)"[^>]*>(.*?)</a>', page, re.DOTALL)
    [address] = [address for address, label in links if words(label).startswith(text)]
    return surfer.read(html.unescape(address))


def now(okl, deliveries):
    for each in deliveries:
        at, payload = moment(okl.service.clock()).isoformat(), each["payload"]
        payload.get("comment", {})["created_at"] = at
        if payload["pull_request"].get("merged_at"):
            payload["pull_request"]["merged_at"] = at
    return deliveries


def test_points_that_come_back_and_those_that_stop_are_told_apart(okl_on_both):
    okl = okl_on_both
    okl.send(*merged_advice(1), *merged_advice(2, REPEATS[1]))
    okl.send(*merged_advice(3, PRINTING), *merged_advice(4, PRINTING))

    def merge(numbers):
        okl.send(*now(okl, [Pull("acme/shop", number).merge() for number in numbers]))

    def trends():
        stats = okl.get("/stats", repo="acme/shop")
        found = {name: [each["id"] for each in stats[name]["items"]] for name in TRENDS}
        for name, ids in found.items():
            page = Surfer(okl).read(f"{OVERVIEW}/points", group=name)
            assert re.findall(r'href="/lessons/(L-\d+)', page) == ids
        return list(found.values())

    assert trends() == [[], [], ["L-1", "L-2"]]
    okl.ahead += 10 * DAY
    okl.send(*now(okl, merged_advice(5, REPEATS[2])))
    merge(range(6, 12))
    assert trends() == [["L-1"], [], ["L-2"]], "no agent has been told"
    okl.ahead += DAY
    for task in ("Replace print() with logger.info()", "Call os.system to run a command through the shell"):
        okl.post("/brief", {"repo": "acme/shop", "task": task})
    write_log(okl.service)
    assert trends() == [[], [], ["L-1", "L-2"]], "what came before the briefing says nothing of it"
    okl.ahead += DAY
    okl.send(*now(okl, merged_advice(12)))
    merge(range(13, 30))
    assert trends() == [["L-1"], ["L-2"], []]

    page = (surfer := Surfer(okl)).read(OVERVIEW)
    assert [sum(line) for line in charts(page)[0]["lines"].values()] == [2, 2]
    for link, count in (("2 before", 2), ("2 after", 2), ("Briefings 2", 2)):
        assert follow(surfer, page, link).count("data-counted") == count
    assert "#5" in follow(surfer, page, "2 after")


def test_a_recorded_rule_that_is_raised_once_was_said_twice(okl):
    okl.record("Use `subprocess.run()` instead of `os.system()`", body=ADVICE)
    assert "Nothing was said twice" in Surfer(okl).read(OVERVIEW)
    okl.ahead += DAY
    okl.send(*now(okl, merged_advice(1)))
    page = Surfer(okl).read(OVERVIEW)
    assert "Nothing was said twice" not in page and "Still being repeated 1" in words(page)


def test_findings_on_github_reach_the_overview(connected, okl):
    rule(connected, "warn")
    pull = opened(connected, {"a.py": MISTAKE, "b.py": MISTAKE})
    pull.push({"b.py": FIXED})
    connected.settle()
    pull.merge()
    connected.settle()
    findings = okl.get("/stats", repo="acme/shop")["findings"]
    assert findings == {"fixed": 1, "dismissed": 0, "waived": 0, "ignored": 1, "open": 0}
    page = (surfer := Surfer(okl)).read(OVERVIEW)
    fixed, ignored = follow(surfer, page, "Caught and fixed 1"), follow(surfer, page, "Merged all the same")
    assert "No shells" in follow(surfer, page, "would have saved")
    assert "b.py:1" in fixed and "a.py" not in fixed and "a.py:1" in ignored


def test_ci_failures_are_counted_and_only_maintainers_read_their_logs(connected, okl):
    for log in (BUG, BUG, STALE):
        run = red(pull := change_schema(connected.repo), log)
        connected.settle()
    green(pull, rerun=run)
    connected.settle()
    page = (surfer := Surfer(okl)).read(OVERVIEW)
    assert "KeyError" in page and "1 of 1" in page
    assert follow(surfer, page, "2 commits").count("data-counted") == 2
    assert "KeyError" not in Surfer(okl, okl.token("reader")).read(OVERVIEW)
