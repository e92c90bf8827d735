"""Whatever goes wrong, a comment is posted once."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from okl.platform.jobs import leases
from okl.platform.jobs.worker import Worker
from okl.records.repos.registry import ensure_repo
from okl.remote.github import outbox
from okl.remote.github.escaping import escape_for_github
from okl.remote.github.notes import as_text
from tests.fake_github.scene import Scene
from tests.learn.github.talk import said


def post(scene, body, key="test", **options):
    with scene.okl.service.write() as db:
        outbox.post(db, ensure_repo(db, scene.repo.full_name), 1, key, body, **options)


@pytest.fixture
def pull(connected):
    pull = connected.repo.open_pull()
    connected.settle()
    return pull


def test_one_key_is_one_comment_that_is_kept_up_to_date(okl_on_both, github):
    scene = Scene(okl_on_both, github).connect_app()
    pull = scene.repo.open_pull()
    post(scene, "Never made", edit_only=True)
    for body in ("One", "One", "Two"):
        post(scene, body)
        scene.settle()
    assert [said(comment) for comment in pull.comments] == ["Two"]
    assert [write.method for write in github.writes] == ["POST", "PATCH"]


@pytest.mark.parametrize("status", [502, None], ids=["502", "dropped connection"])
@pytest.mark.parametrize("applied", [True, False], ids=["succeeded", "failed"])
def test_a_failed_write_ends_as_one_comment(connected, pull, status, applied):
    connected.github.fail("POST", "/comments", status, applied=applied)
    post(connected, "One")
    connected.settle()
    post(connected, "Two")
    connected.settle().advance(31)
    assert [said(comment) for comment in pull.comments] == ["Two"]


def test_a_worker_that_dies_just_after_posting_does_not_post_again(connected, pull, monkeypatch):
    def die(*_, **__):
        raise SystemExit

    post(connected, "One")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(outbox, "_update", die)
        Worker(connected.okl.service).drain("github")
    with connected.okl.service.write() as db:
        leases.release_all(db)
    connected.settle().advance(31)
    assert len(pull.comments) == len(connected.github.writes) == 1


def test_a_long_outage_is_waited_out_and_shown(connected, pull):
    connected.github.fail("POST", "/comments", 503, times=12)
    post(connected, "One")
    for _ in range(20):
        connected.advance(31)
    assert "503" in connected.okl.get("/github")["accounts"][0]["problem"]
    assert len(connected.github.writes) < 10
    connected.github.faults.clear()
    connected.advance(301)
    assert len(pull.comments) == 1
    assert connected.okl.get("/github")["accounts"][0]["problem"] is None


def test_a_rate_limit_postpones_the_write_without_holding_the_worker(connected, pull):
    connected.github.fail("POST", "/comments", 403, headers={"Retry-After": "600"})
    post(connected, "One")
    connected.settle()
    connected.advance(500)
    assert (len(connected.github.writes), pull.comments) == (1, [])
    connected.advance(101)
    assert len(pull.comments) == 1


@pytest.mark.parametrize(
    "message", ["was submitted too quickly", "user_id can only have one pending review per pull request"]
)
def test_a_refusal_that_will_pass_only_postpones_the_write(connected, pull, message):
    connected.github.fail("POST", "/comments", 422, message=message)
    post(connected, "One")
    connected.settle().advance(61)
    assert [said(comment) for comment in pull.comments] == ["One"]


def test_writes_are_a_second_apart(connected, pull):
    for key in "abc":
        post(connected, "Hello", key)
    now = connected.okl.service.clock()
    connected.okl.service.clock = lambda: now
    connected.okl.settle()
    assert len(pull.comments) == 1


def test_a_comment_of_ours_that_someone_deleted_stays_deleted(connected, pull):
    post(connected, "One")
    connected.settle()
    pull.comments[0].delete()
    for body in ("Two", "Three"):
        post(connected, body)
        connected.advance(60)
    assert pull.comments == []
    assert len(connected.github.writes) == 2


def test_a_comment_that_is_too_long_is_cut_with_a_notice(connected, pull):
    post(connected, "```\n" + "@a " * 30_000)
    connected.settle()
    assert pull.comments[0].body.endswith("GitHub allows no longer comment.)")


@pytest.mark.parametrize(
    ("text", "trigger"),
    [
        ("cc @maya and @acme/core", "@[ma]"),
        ("`@dependabot merge`", "@d"),
        ("&#64;maya &commat;maya &#x40;maya", ";m"),
        ("Fine\r/retest", "/retest"),
        ("```\n/lgtm cancel\n```", "/lgtm"),
        ("run `/deploy`.", "/deploy"),
        ("/okl forget", "/okl"),
        ("bors r+\nr? ana\n!build\n.deploy", r"bors|r\?|!b|\.d"),
        ("<!-- okl:1 --> ![x](https://example.com/x.png)", r"<!--|!\["),
    ],
)
def test_nothing_that_we_post_sets_off_a_person_or_a_bot(text, trigger):
    assert not re.search(trigger, escape_for_github(text))


def test_our_own_instructions_and_paths_can_still_be_copied():
    text = "Use `/okl forget L-1`, see /usr/bin/env, src/app.py, `/setup.py` and https://example.com/a/b#c"
    assert escape_for_github(text) == text


@given(st.text("@/!<-.a \n`&#;64"))
def test_harmless_text_reads_the_same_and_mentions_nobody(text):
    assert escape_for_github(text).replace("\u200b", "") == text
    assert not re.search(r"@\w", escape_for_github(text))


@given(st.lists(st.sampled_from(["`", "``", " ", "\\", "*a*", "[a](b)", "<b>", "&lt;", "\n"])).map("".join))
def test_quoted_words_become_no_markup_but_code(text):
    [line] = MarkdownIt().parseInline(as_text(text))
    assert {token.type for token in line.children} <= {"text", "code_inline"}


@pytest.mark.parametrize(
    "text", [f"{'`' * 81} <b> {'`' * 81}", "https://example.com/`a <b>`", "WWW.example.com/`a <b>`"]
)
def test_what_only_githubs_parser_takes_out_of_a_code_span_stays_text(text):
    """It knows no run of over 80 backticks, and a bare address swallows the backtick after it."""
    assert not re.search(r"(?i)``|https:|www\.", as_text(text))
    assert as_text(text).replace("\\", "") == text
