"""A pull request counts as merged when it reaches the default branch, however it gets there."""

import json
import random

import pytest

from okl.base.times import MINUTE
from okl.records.reviews.commits import pulls_named_in
from okl.records.reviews.tables import Pull
from tests.fake_github.scene import Scene
from tests.learn.github.talk import review
from tests.support.deliveries import merged_advice
from tests.support.harness import SECRET, TOKEN


def merged(scene):
    with scene.okl.service.read() as db:
        return {pull.number for pull in db.query(Pull) if pull.state == "merged"}


def into(repo, base, **details):
    repo.branches.setdefault(base, repo.head)
    pull, _ = review(repo, base=base, **details)
    pull.merge()
    return pull


def many_ways(repo):
    """Gives the numbers of those that arrive."""
    by_bot, rejected, foreign = (review(repo)[0] for _ in range(3))
    by_bot.land(f"Pull Request resolved: {by_bot.html_url}")
    rejected.close()
    foreign.land(f"PR-URL: {repo.hub.url}/other/project/pull/{foreign.number}")
    top, middle = into(repo, "second"), into(repo, "first", branch="second")
    bottom = into(repo, "main", branch="first")
    into(repo, "first")  # too late for the one that took this branch along
    pushed = into(repo, "by-hand")
    repo.push({"notes.md": "Meanwhile\n"})
    repo.merge_branch("by-hand")
    into(repo, "experiment")
    namesake = into(repo, "main", branch="experiment", fork=True)
    return {pull.number for pull in (by_bot, top, middle, bottom, pushed, namesake)}


@pytest.mark.parametrize("way", ["connected", "polling"])
def test_live(request, way):
    scene = request.getfixturevalue(way)
    arrived = many_ways(scene.repo)
    assert merged(scene.advance(5 * MINUTE)) == arrived


def test_by_backfill(okl, github):
    scene, github.page_size = Scene(okl, github), 3
    with github.long_ago():
        arrived = many_ways(scene.repo)
    assert merged(scene.connect_token()) == arrived


@pytest.mark.parametrize("seed", range(4))
def test_in_any_order_of_delivery(okl, github, seed):
    scene = Scene(okl, github)
    arrived = many_ways(scene.repo)
    scene.listen(SECRET)
    for delivery in random.Random(seed).sample(github.deliveries, len(github.deliveries)):
        github.redeliver(delivery)
    assert merged(scene.settle()) == arrived


def test_lessons_wait_for_their_side_branch(connected):
    for reviewer in ("maya", "noor", "omar"):
        into(connected.repo, "experiment", by=reviewer)
    assert connected.settle().okl.states() == ["quarantined"]
    into(connected.repo, "main", branch="experiment")
    assert connected.settle().okl.states() == ["active"]


def test_naming_a_release_branch_covers_earlier_and_later_merges(connected):
    into(connected.repo, "Release/1.0")
    into(connected.repo, "experiment")
    assert merged(connected.settle()) == set()
    assert merged(connected.configure(release_branches="stable, Release/*")) == {1}
    into(connected.repo, "stable")
    assert merged(connected.settle()) == {1, 3}


def test_a_trailer_lands_nothing_that_is_open_or_from_a_side_branch(connected):
    still_open, elsewhere = review(connected.repo)[0], review(connected.repo)[0]
    connected.repo.push({"a.py": "1\n"}, f"Part one\n\nPR-URL: {still_open.html_url}")
    connected.repo.push({"b.py": "1\n"}, f"Try it\n\nCloses #{elsewhere.number}", branch="experiment")
    elsewhere.close()
    assert merged(connected.settle()) == set()


def test_a_revert_on_a_side_branch_waits_too(connected):
    into(connected.repo, "main")
    connected.repo.branches["experiment"] = connected.repo.head
    connected.repo.open_pull(title="Revert it", body="Reverts acme/shop#1", base="experiment").merge()
    assert connected.settle().okl.states() == ["candidate"]
    connected.repo.open_pull(branch="experiment").merge()
    assert connected.settle().okl.states() == ["disabled"]


@pytest.mark.parametrize(
    ("default", "base", "state"),
    [
        (None, "master", "candidate"),
        (None, "develop", "candidate"),
        ("main", "master", "candidate"),
        (None, "experiment", "quarantined"),
    ],
)
def test_a_recording_may_lack_the_default_branch_or_have_its_new_name(okl, default, base, state):
    deliveries = merged_advice(1)
    for each in deliveries:
        each["payload"]["repository"]["default_branch"] = default
        each["payload"]["pull_request"]["base"]["ref"] = base
    lines = "\n".join(map(json.dumps, deliveries))
    okl.http.post("/api/v1/replay", content=lines, headers={"Authorization": f"Bearer {TOKEN}"})
    okl.settle()
    assert okl.states() == [state]


@pytest.mark.parametrize(
    ("message", "named"),
    [
        (
            "fs: fix\n\nPR-URL: https://github.com/a/b/pull/7\nRefs: https://github.com/a/b/pull/3",
            {("a/b", 7)},
        ),
        ("net: fix\r\n\r\nGitHub-Pull-Request: a/b#7\r\n", {("a/b", 7)}),
        ("Fix\n\nCloses #7 from ana/fix, unlike #3", {("", 7)}),
        ("Fix\n\ncloses: #7, #8 and gh-9", {("", 7), ("", 8), ("", 9)}),
        ("Fix it (#7)\n\nAs in (#3)", {("", 7)}),
        ("Merge pull request #7 from ana/fix", {("", 7)}),
        ('Revert "Fix it (#7)"\n\nThis never closes #3.\n> Closes #4', set()),
        ("Close the file, see #3\n\nCloses https://github.com/a/b/issues/4\nCloses #12345678901234", set()),
    ],
)
def test_which_pull_requests_a_commit_says_it_lands(message, named):
    assert pulls_named_in(message) == named


def test_a_side_branch_that_becomes_the_default_one_has_arrived(polling):
    into(polling.repo, "next")
    assert merged(polling.advance(5 * MINUTE)) == set()
    polling.repo.default_branch = "next"
    assert merged(polling.advance(5 * MINUTE)) == {1}
