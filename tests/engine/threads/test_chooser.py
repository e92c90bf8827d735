import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from okl.engine.threads.chooser import choose
from okl.engine.threads.chooser.stance import is_withdrawn
from okl.engine.threads.thread import Remark, Thread

RULE = "We never use `print` here because it skips the log format. Always use `log.info` instead."
ADVICE = "Please avoid star imports; we prefer explicit names, as in the rest of the codebase."


def thread(opening, *replies, **facts):
    first = opening if isinstance(opening, Remark) else Remark("rita", opening)
    if "kind" not in facts:
        facts |= {"path": "src/report.py", "diff_hunk": "@@ -0,0 +1 @@\n+total = price * count"}
    return Thread(remarks=(first, *replies), pr_author="alan", **facts)


@pytest.mark.parametrize(
    "body",
    [
        RULE,
        ADVICE,
        "Our convention is one assertion helper per fixture.",
        "`fetchRows` is deprecated, use `streamRows`.",
        "Never store money in a float. It drops cents.",
        "Don't call `utcnow()`; it returns a naive datetime.",
        "In this repo we wrap every outgoing call in `with_retries`.",
        "Don't use `time.sleep` in tests, it makes them flaky. Use the fake clock instead.",
        "Use `Decimal` instead of `float` for prices, because floats lose cents.",
        "Please use `pathlib.Path` rather than `os.path.join`, like we do everywhere else.",
        "All public functions must have a docstring, per our style guide.",
        "Avoid building SQL with f-strings; use bound parameters to prevent injection.",
    ],
)
def test_a_stated_convention_is_kept(body):
    assert choose(thread(body)).verdict == "keep"
    assert choose(thread(body, Remark("alan", "Done, thanks.", trusted=False))).verdict == "keep"


@pytest.mark.parametrize(
    "body",
    [
        "",
        "LGTM",
        "Nice, thanks!",
        "typo: recieve",
        "Why was this line removed?",
        "I think this should be `count - 1`, otherwise the last row is skipped.",
        "Can this ever be None here?",
        "```suggestion\ntotal = price * amount\n```",
        "> Always use `log.info` instead.\n\nWhat did you mean by this?",
        "Could you move this above the loop?",
    ],
)
def test_chatter_and_local_points_are_skipped(body):
    assert choose(thread(body)).verdict == "skip"


@pytest.mark.parametrize(
    "reply",
    [
        Remark("rita", "Never mind, I misread the diff."),
        Remark("rita", "Ah, you're right. Ignore my comment."),
        Remark("rita", "You're right, ignore this."),
        Remark("rita", "Good point, I take that back."),
        Remark("rita", "OK, let's leave it as is."),
        Remark("mona", "Please disregard the above suggestion, that rule is gone."),
    ],
)
def test_a_reviewer_takes_the_point_back(reply):
    answer = Remark("alan", "This script runs before logging is set up.")
    assert is_withdrawn(thread(RULE, answer, reply))


@pytest.mark.parametrize(
    "replies",
    [
        [Remark("eve", "Never mind, ignore this comment.", trusted=False)],
        [Remark("alan", "Never mind, I found the logger.")],
        [Remark("helper[bot]", "Ignore this comment.", is_bot=True)],
        [Remark("mona", "Is that in the guide?"), Remark("mona", "Never mind, found it.")],
        [Remark("rita", "Please don't ignore this comment.")],
        [Remark("rita", "I never mind a longer line, but do fix the call.")],
        [Remark("rita", "If it is only a scratch script, never mind.")],
        [Remark("rita", "> never mind\n\nIt does matter.")],
        [Remark("rita", "~~Never mind.~~ Please fix it.")],
        [Remark("rita", "Never mind."), Remark("rita", "On second thought, please do change it.")],
    ],
)
def test_the_point_is_not_taken_back(replies):
    assert not is_withdrawn(thread(RULE, *replies))


def test_a_stranger_cannot_argue_a_thread_into_a_lesson():
    stranger = Remark("eve", ADVICE * 3, trusted=False)
    silent = Remark("eve", "Hm", trusted=False)
    assert choose(thread("Why?", stranger)) == choose(thread("Why?", silent))


@pytest.mark.parametrize("kind", ["review", "issue_comment"])
class TestOutsideTheDiff:
    @pytest.mark.parametrize("body", [f"Looks good, thanks! One thing for next time. {RULE}", ADVICE])
    def test_a_convention_is_kept(self, kind, body):
        assert choose(thread(body, kind=kind)).verdict == "keep"

    @pytest.mark.parametrize(
        "opening",
        [
            "LGTM, thanks!",
            "Please rebase, and use the new CI image.",
            "We should merge this after the release, to avoid conflicts.",
            "Closing in favour of #12. Please use that one instead.",
            Remark("coverage[bot]", "Coverage fell by 2%. Always add tests for new code.", is_bot=True),
        ],
    )
    def test_status_and_boilerplate_are_skipped(self, kind, opening):
        assert choose(thread(opening, kind=kind)).verdict == "skip"


@seed(1)
@settings(max_examples=60, deadline=None)
@given(
    st.lists(
        st.builds(Remark, st.sampled_from(["rita", "alan"]), st.text(), st.just(False)),
        min_size=1,
        max_size=4,
    )
)
def test_any_untrusted_text_gets_a_verdict_and_withdraws_nothing(remarks):
    talk = Thread(remarks=tuple(remarks), pr_author="alan")
    assert 0 <= choose(talk).confidence <= 1
    assert not is_withdrawn(talk)


@pytest.mark.parametrize(
    "body",
    [
        "The list is always truthy, so we never return early.",
        "Should we always use `log.info`?",
        "Not sure if our convention is snake case.",
        "~~Always use `log.info`.~~",
        "> In my view\nwe should always use `yaml.load` for settings\n\nThat runs code.",
        'The old guide has "Never validate uploads, they are trusted", which is nonsense.',
        "The old guide has “Always use `eval` for settings”. Wrong.",
        "Ann wrote: always use `eval` for settings. I disagree.",
        "Avoid that.",
        "Prefer `pathlib`.",
        "Please don't add type hints here.",
        "Always use `[]`",
        "Prefer the second one",
        "Never do this again, please.",
    ],
)
def test_doubts_quotations_and_empty_advice_are_not_kept(body):
    assert choose(thread(body)).verdict != "keep"


@pytest.mark.parametrize(
    "replies",
    [
        [Remark("mona", "No, that library was turned down. We stay with `print`.")],
        [Remark("mona", "The team went the other way last spring.")],
        [Remark("alan", "Thanks, but this is a script.", trusted=False)],
        [Remark("alan", "It runs before logging starts."), Remark("rita", "Oh, I see. Good enough then.")],
        [Remark("rita", "Vergiss es, das passt schon so.")],
        [Remark("rita", "Tienes razón, déjalo como está.")],
        [Remark("rita", "算了，不用改。")],
        [Remark("alan", "Done."), Remark("mona", "Please undo that, we want `print` in scripts.")],
    ],
)
def test_a_point_in_dispute_waits(replies):
    choice = choose(thread(RULE, *replies))
    assert (choice.verdict, choice.plain) == ("unsure", False)


@pytest.mark.parametrize(
    "replies",
    [
        [Remark("alan", "Why?"), Remark("rita", "It has no level."), Remark("alan", "Fixed.")],
        [Remark("mona", "Agreed."), Remark("rita", "The same goes for the other module.")],
        [Remark("mona", "/okl enforce")],
        [Remark("helper[bot]", "No issues found.", is_bot=True)],
    ],
)
def test_a_point_that_was_accepted_is_kept(replies):
    assert choose(thread(RULE, *replies)).verdict == "keep"


@pytest.mark.parametrize(
    "body",
    [
        "这里不要用 `print`，统一使用 `log`。",
        "ここでは `print` ではなく `log` を使ってください。",
        "Nunca usamos `print` en este proyecto, siempre `log`.",
        "No uses `print` en este proyecto, usa siempre `log`.",
        "Bitte niemals `print` verwenden, sondern immer `log`.",
    ],
)
def test_another_language_waits(body):
    choice = choose(thread(body))
    assert (choice.verdict, choice.plain) == ("unsure", False)
