import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from okl.engine.embedding import Embedder, load_embedder
from okl.engine.threads.chooser import Choice, choose
from okl.engine.threads.chooser.stance import states_a_rule
from okl.engine.threads.thread import Remark, Thread

RULE = "We never use `print` here because it skips the log format. Always use `log.info` instead."
ADVICE = "Please avoid star imports; we prefer explicit names, as in the rest of the codebase."


@pytest.fixture(params=["words alone", "with the embedding"], scope="module")
def embedder(request):
    if request.param == "words alone":
        return None
    return load_embedder() or pytest.skip("The embedding model is unavailable")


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
def test_a_stated_convention_is_kept(body, embedder):
    assert choose(thread(body), embedder).verdict == "keep"
    assert choose(thread(body, Remark("alan", "Done, thanks.", trusted=False)), embedder).verdict == "keep"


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
def test_chatter_and_local_points_are_skipped(body, embedder):
    assert choose(thread(body), embedder).verdict == "skip"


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
    assert choose(thread(RULE, answer, reply), None) == Choice(0.0, "skip", withdrawn=True)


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
def test_the_point_stands(replies):
    choice = choose(thread(RULE, *replies), None)
    assert (choice.verdict, choice.withdrawn) == ("keep", False)


def test_a_stranger_cannot_argue_a_thread_into_a_lesson():
    stranger = Remark("eve", ADVICE * 3, trusted=False)
    silent = Remark("eve", "", trusted=False)
    assert choose(thread("Why?", stranger), None) == choose(thread("Why?", silent), None)


@pytest.mark.parametrize("kind", ["review", "issue_comment"])
class TestOutsideTheDiff:
    @pytest.mark.parametrize("body", [f"Looks good, thanks! One thing for next time. {RULE}", ADVICE])
    def test_a_convention_is_kept(self, kind, body, embedder):
        assert choose(thread(body, kind=kind), embedder).verdict == "keep"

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
    def test_status_and_boilerplate_are_skipped(self, kind, opening, embedder):
        assert choose(thread(opening, kind=kind), embedder).verdict == "skip"

    def test_the_bar_is_higher(self, kind):
        body = "I would prefer a tuple instead of a list."
        inline = Thread(remarks=(Remark("rita", body),), pr_author="alan")
        assert choose(thread(body, kind=kind), None).confidence < choose(inline, None).confidence


def test_another_embedding_model_falls_back_to_words():
    import onnx

    default = load_embedder() or pytest.skip("The embedding model is unavailable")
    model = onnx.load(default.weights)
    bias = next(t for t in model.graph.initializer if t.name.endswith("0.attention.self.query.bias"))
    bias.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(bias) + 1, bias.name))
    other = Embedder(model.SerializeToString(), default.tokenizer)
    assert choose(thread(ADVICE), other) == choose(thread(ADVICE), None) != choose(thread(ADVICE), default)


@seed(1)
@settings(max_examples=60, deadline=None)
@given(st.lists(st.builds(Remark, st.sampled_from(["rita", "alan"]), st.text(), st.just(False)), max_size=4))
def test_any_untrusted_text_gets_a_verdict_and_withdraws_nothing(embedder, remarks):
    choice = choose(Thread(remarks=tuple(remarks), pr_author="alan"), embedder)
    assert 0 <= choice.confidence <= 1
    assert not choice.withdrawn


@pytest.mark.parametrize(
    "body",
    [
        "The list is always truthy, so we never return early.",
        "Should we always use `log.info`?",
        "Not sure if our convention is snake case.",
        "~~Always use `log.info`.~~",
    ],
)
def test_a_description_or_a_doubt_is_no_rule(body):
    assert not states_a_rule(body)
