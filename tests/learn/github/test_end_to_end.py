"""Real processes, from connecting to an active lesson and a disabled one."""

from okl.admin.github.app_creation import finish_app, start_app
from okl.platform.settings import load_settings
from okl.wiring.startup import build_service
from tests.fake_github.scene import Scene
from tests.learn.github.talk import OTHER_ADVICE, confirm, review, said
from tests.support.harness import Deployment


def test_from_the_manifest_to_an_active_lesson_and_a_disabled_one(tmp_path, runtime, github):
    shop, docs = github.repo("acme/shop"), github.repo("acme/docs")
    with github.long_ago():
        review(shop)[0].merge()
    with Deployment(tmp_path, **runtime) as okl:
        service = build_service(load_settings(okl.env))
        finish_app(service, **confirm(start_app(service, "https://okl.example.com", "acme", github.url)))
        service.close()
        [app] = github.apps.values()
        Scene(okl, github, shop).listen(app.webhook_secret)
        app.install(shop, docs)
        okl.settle()
        assert (okl.states(), github.writes) == (["candidate"], [])

        kept, repeat = review(shop, by="noor")
        dropped, doubtful = review(docs, OTHER_ADVICE[0])
        okl.settle()
        [agreed], [disputed] = repeat.bot_replies, doubtful.bot_replies
        assert said(agreed).startswith("This was raised before, in [#1]")
        assert "This thread is held until the merge." in said(agreed)
        assert "It is held until #1 merges." in said(disputed)

        agreed.react("+1", by="omar")
        for person in ("noor", "omar", "admin"):
            disputed.react("-1", by=person)
        kept.merge()
        dropped.merge()
        okl.settle()
        assert (okl.states("acme/shop"), okl.states("acme/docs")) == (["active"], ["disabled"])
        assert "It is active." in said(agreed)
        assert "It is disabled. 3 trusted people are against it" in said(disputed)
        assert len(kept.bot_comments) == len(dropped.bot_comments) == 1


def test_a_laptop_connects_and_backfills_from_the_command_line(server, github):
    repo = github.repo()
    with github.long_ago(days=1000):
        review(repo)[0].merge()
    assert "okl github connect" in server.cli("github").stdout
    connected = server.cli("github", "connect", "acme/shop", "--url", github.url, input=github.token() + "\n")
    assert "as admin, with a personal token" in connected.stdout, connected.stderr
    switch_on = "okl settings replies=all check_runs=true --repo acme/shop"
    assert switch_on in connected.stdout
    assert server.cli(*switch_on.split()[1:]).returncode == 0
    server.settle()
    backfilled = server.cli("backfill", "acme/shop", "--since", "2001-02-03")
    assert "Read 1 pull request and 1 comment in 5 requests, since 2001-02-03." in backfilled.stdout, (
        backfilled.stderr
    )
    assert server.states() == ["candidate"]
    _, comment = review(repo, by="noor")
    assert server.cli("github", "sync").returncode == 0
    server.settle()
    assert len(comment.bot_replies) == 1
    assert "okl github add" in server.cli("github", "remove", "acme/shop").stdout
