"""The overview's figures."""

from hypothesis import given
from hypothesis import strategies as st

from okl.admin.insights.series import series_of
from okl.base.times import DAY, moment
from tests.app.dashboard.surfer import SHOP, Surfer, charts, stranger_says, words
from tests.learn.ci.story import BUG, STALE, change_schema, green, red
from tests.support.deliveries import REPEATS, merged_advice


@given(st.lists(st.tuples(st.integers(15_000, 21_000), st.sampled_from("ab"), st.integers(1, 9)), min_size=1))
def test_a_series_loses_no_count_and_stays_short(counts):
    series, running = series_of(counts, "ab"), series_of(counts, "ab", running=True)
    assert series.starts == sorted(set(series.starts)) and len(series.starts) < 80
    for name, line in series.lines.items():
        assert sum(line) == running.lines[name][-1] == sum(count for _, each, count in counts if each == name)


def test_states_and_repeats_over_time(okl_on_both):
    okl = okl_on_both
    okl.send(*merged_advice(1), *merged_advice(2, REPEATS[1]))
    okl.post("/lessons/L-1/detector/dismiss", {"reason": "In a test"})
    page = Surfer(okl).read(SHOP)
    states, repeats, findings = charts(page)
    assert "first raised" in page
    assert states["lines"] == {"candidate": [1]}
    assert {name: sum(line) for name, line in repeats["lines"].items()} == {"before it went live": 1}
    assert findings == {"fixed": 0, "dismissed": 1, "waived": 0, "ignored": 0, "open": 0}

    okl.ahead += 10 * DAY
    comment, merge = merged_advice(3, REPEATS[2])
    comment["payload"]["comment"]["created_at"] = moment(okl.service.clock()).isoformat()
    okl.send(comment, merge)
    states, repeats, _ = charts(Surfer(okl).read(SHOP))
    assert {name: (line[0], line[-1]) for name, line in states["lines"].items() if any(line)} == {
        "candidate": (1, 0),
        "active": (0, 1),
    }
    assert [sum(line) for line in repeats["lines"].values()] == [1, 1]


def test_it_offers_to_trust_reviewers_when_most_lessons_wait(okl):
    stranger_says(okl, 1)
    assert "Trust visitor (1)" in words(Surfer(okl).read(SHOP))
    assert "Trust" not in words(Surfer(okl, okl.token("reader")).read(SHOP))


def test_ci_failures_are_counted_and_only_maintainers_read_their_logs(connected, okl):
    for log in (BUG, BUG, STALE):
        run = red(pull := change_schema(connected.repo), log)
        connected.settle()
    green(pull, rerun=run)
    connected.settle()
    shown = words(Surfer(okl).read(SHOP))
    assert "KeyError" in shown and "2 commits" in shown and "1 of 1" in shown
    assert "KeyError" not in Surfer(okl, okl.token("reader")).read(SHOP)
