"""What the built-in path briefs, and what it leaves waiting."""

import msgspec
import pytest
from sqlalchemy import update

from okl.records.lessons.tables import Source
from tests.support.deliveries import ADVICE, REPEATS, Pull, merged_advice


def waiting(okl):
    return len(okl.get("/unsure", repo="acme/shop")["items"])


def pulls_of(okl):
    return [sorted(source["pr"] for source in lesson["sources"]) for lesson in okl.lessons()]


def test_refused_advice_waits_however_often_it_is_given(okl):
    for number in (1, 2):
        pull = Pull("acme/shop", number)
        comment = pull.comment(ADVICE)
        okl.send(comment, pull.reply(comment, "We chose the shell on purpose.", "owner"), pull.merge())
    assert (okl.states(), waiting(okl)) == ([], 2)


def test_a_late_refusal_ends_the_briefing(okl):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(ADVICE), pull.merge())
    assert okl.states() == ["candidate"]
    okl.send(pull.reply(comment, "No, the shell stays.", "owner"))
    assert "candidate" not in okl.states()


def test_another_language_waits_however_often_it_is_repeated(okl):
    for number in (1, 2):
        okl.send(*merged_advice(number, "这里不要用 `os.system`，统一使用 `subprocess.run`。"))
    assert (okl.states(), waiting(okl)) == ([], 2)


@pytest.mark.parametrize(
    "chore", ["Please update NOTES.md", "Fix the failing lint job", "Avoid this", "Use `{}`", "Please revert"]
)
def test_a_repeated_chore_is_no_lesson(okl, chore):
    okl.send(*merged_advice(1, chore), *merged_advice(2, chore), *merged_advice(3, chore))
    assert okl.states() == []


def test_a_bare_name_takes_a_repeat_and_a_typo_does_not_rename_it(okl):
    okl.send(*merged_advice(1, "Use `paths.normalise`"))
    assert (okl.states(), waiting(okl)) == ([], 1)
    okl.send(*merged_advice(2, "please use `paths.normailse`"))
    assert (pulls_of(okl), okl.lessons()[0]["title"]) == ([[1, 2]], "Use `paths.normalise`")


def test_a_repeat_joins_a_lesson_that_was_forgotten(okl):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(ADVICE), pull.merge())
    okl.send(pull.reply(comment, "/okl forget", "owner"))
    okl.send(*merged_advice(2, REPEATS[1]))
    assert (okl.states(), pulls_of(okl)) == (["disabled"], [[1, 2]])


def test_a_repeat_finds_a_point_that_the_first_release_stored(okl):
    okl.send(*merged_advice(1))
    old = [["a1b2c3"], ["shell"], ["shell"], [], ["subprocess.run"], ["os.system"], False, "python", b"\x01"]
    with okl.service.write() as db:
        db.execute(update(Source).values(point=msgspec.msgpack.encode(old)))
    okl.send(*merged_advice(2, REPEATS[1]))
    assert pulls_of(okl) == [[1, 2]]


@pytest.mark.parametrize(
    ("first", "repeat", "stays"),
    [
        ("Use `subprocess.run()` for commands.", "Again, please use `subprocess.run()` here", True),
        (
            "Use `subprocess.run()` instead of `os.system()`.",
            "Again, please use `subprocess.run()` instead of `os.system()` here.",
            True,
        ),
        ("Always use `subprocess.run()` here.", "Always use `subprocess.run()`, not `os.system()`.", False),
    ],
)
def test_the_title_is_the_one_that_stands_alone(okl, first, repeat, stays):
    okl.send(*merged_advice(1, first), *merged_advice(2, repeat))
    assert pulls_of(okl) == [[1, 2]]
    assert okl.lessons()[0]["title"] == (first if stays else repeat).rstrip(".")
