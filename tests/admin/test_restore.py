"""GitHub and clients remember what happened after a backup. A restored store must not contradict them."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from okl.admin.backup import back_up, restore
from okl.base.times import HOUR
from okl.records.repos.registry import lock_repo, repo_named
from okl.remote.github.outbox import post
from tests.fake_github.scene import Scene
from tests.learn.github.talk import OTHER_ADVICE, review, said
from tests.platform.store.populate import KEY
from tests.support.harness import InProcess


@pytest.fixture
def store(tmp_path):
    """Makes stores, empty or from a backup, that share an encryption key."""
    with ExitStack() as running:

        def make(name, backup=None, **settings):
            okl = running.enter_context(InProcess(tmp_path / name, **KEY, **settings))
            if backup:
                restore(okl.service.engine, okl.service.settings, backup)
            return okl

        yield make


def backed_up(okl):
    path = Path(okl.service.settings.home, "backup.gz")
    back_up(okl.service.engine, okl.service.settings, path)
    return path


def comment_on_ci(scene, pull, text):
    with scene.okl.service.write() as db:
        post(db, lock_repo(db, repo_named(db, "acme/shop").id), pull.number, "ci", text)
    scene.settle()


def test_no_id_or_snapshot_revision_is_given_out_twice(store, database):
    lost = store("lost")
    kept = lost.record("Kept")
    backup = backed_up(lost)
    ids = [kept, lost.record("Lost")]
    revision = lost.request("GET", "/snapshot", repo="acme/shop").headers["etag"]
    second = store("second", backup, **database)
    backup = backed_up(second)
    ids.append(second.record("New"))
    assert second.request("GET", "/snapshot", repo="acme/shop").headers["etag"] != revision
    ids.append(store("third", backup).record("Newer"))
    assert len(set(ids)) == 4
    assert second.show(kept)["title"] == "Kept"
    assert second.post("/brief", {"repo": "acme/shop", "overview": True})["lessons"]


@pytest.mark.parametrize("connect", [Scene.connect_app, Scene.connect_token])
def test_an_old_command_hits_no_other_lesson_and_nothing_is_posted_twice(store, github, connect):
    scene = connect(Scene(store("lost"), github))
    scene.okl.post("/repo/settings", {"repo": "acme/shop", "settings": {"replies": "all"}})
    backup = backed_up(scene.okl)
    scene.okl.record("Never reached a backup")
    pulls = [review(scene.repo, advice)[0] for advice in OTHER_ADVICE[:2]]
    pulls[0].say("/okl forget L-1")
    pulls[1].say("/okl remember Sort imports.")
    scene.advance(61)
    comment_on_ci(scene, pulls[0], "It failed before.")
    posted = posts_to(github)
    assert posted == 5

    ahead, scene.okl = scene.okl.ahead, store("restored", backup)
    scene.okl.ahead = ahead
    scene.advance(3 * HOUR)
    comment_on_ci(scene, pulls[0], "It failed again.")
    assert scene.okl.states() == ["quarantined"] * 3
    assert posts_to(github) == posted
    assert said(pulls[0].bot_comments[-1]) == "It failed again."


def test_a_command_that_the_lost_store_obeyed_is_obeyed_again_days_later(store, github):
    scene = Scene(store("lost"), github).connect_app()
    lesson, pull = scene.okl.record("Kept"), scene.repo.open_pull()
    backup = backed_up(scene.advance(60).okl)
    pull.say(f"/okl forget {lesson}")
    scene.advance(60)
    posted, github.ahead = posts_to(github), github.ahead + 72 * HOUR
    scene.okl = store("restored", backup)
    scene.okl.ahead = github.ahead
    assert scene.advance(HOUR).okl.states() == ["disabled"]
    assert posts_to(github) == posted


def test_a_strangers_copy_of_our_marker_is_not_taken_for_our_comment(store, github):
    scene = Scene(store("lost"), github).connect_app()
    backup, pull = backed_up(scene.okl), scene.repo.open_pull()
    comment_on_ci(scene, pull, "Ours.")
    [ours] = pull.bot_comments
    copy = pull.say(ours.body, by="stranger")
    ours.delete()
    scene.okl = store("restored", backup)
    comment_on_ci(scene.advance(HOUR), pull, "Ours again.")
    assert (said(copy), posts_to(github)) == ("Ours.", 2)


def posts_to(github):
    return sum(
        seen.method == "POST" and seen.path.endswith(("/comments", "/replies")) for seen in github.requests
    )
