from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from okl.engine.briefing.cards import card_of
from okl.engine.briefing.layout import briefing_of
from okl.engine.briefing.values import Citation, Query, Wording
from okl.engine.lessons.values import Example
from tests.engine.briefing.lessons import CLOCK, CLOCK_TASK, ask, index_of

MARKUP = st.lists(st.sampled_from(["```", "`", "\n", "\r", "# x", "~~~", " ", "word. ", "---", "<pre>"])).map(
    "".join
)


def test_a_card_has_its_id_advice_reason_example_and_evidence():
    lesson = Wording(
        **CLOCK,
        id="L-7",
        state="candidate",
        seen=2,
        example=Example("due.py", "    due = datetime.utcnow()", "    due = datetime.now(UTC)"),
        sources=(Citation(3, 9, "https://example.com/pull/3#r9"),),
    )
    assert card_of(lesson).splitlines() == [
        "### L-7: Use aware datetimes",
        "Convention, medium severity. A candidate, seen on 2 merged pull requests.",
        "> `datetime.utcnow()` returns a naive datetime. We use `datetime.now(UTC)`.",
        "",
        "Example, in `due.py`:",
        "```diff",
        "- due = datetime.utcnow()",
        "+ due = datetime.now(UTC)",
        "```",
        "Evidence: <https://example.com/pull/3#r9>.",
    ]


def test_a_long_body_ends_at_a_sentence_and_says_where_the_rest_is():
    card = card_of(Wording(id="L-1", state="active", title="Brief", body="This is one sentence. " * 100))
    assert "This is one sentence.\n" in card
    assert "`okl show L-1`" in card
    assert len(card) < 800


@given(MARKUP, MARKUP, MARKUP)
def test_a_lessons_markup_stays_within_its_card(title, body, code):
    lesson = Wording(id="L-1", state="active", title=title, body=body, example=Example(title, code, code))
    tokens = MarkdownIt().parse(f"{card_of(lesson)}\n\n### Next")
    assert sum(token.type == "heading_open" and token.level == 0 for token in tokens) == 2
    assert tokens[-2].content == "Next"


def test_a_tight_budget_keeps_whole_cards_and_the_most_severe():
    lessons = ask(index_of([CLOCK, CLOCK | {"severity": "high"}]), task=CLOCK_TASK)
    briefing = briefing_of(lessons, Query(budget=70), [], "")
    assert [lesson.id for lesson in briefing.lessons] == ["L-2"]
    assert briefing.markdown.endswith(lessons[1].card)
    assert len(briefing.markdown) <= 70 * 4


def test_a_budget_too_small_for_any_card_does_not_look_like_silence():
    briefing = briefing_of(ask(index_of([CLOCK]), task=CLOCK_TASK), Query(budget=5), [], "")
    assert not briefing.lessons
    assert briefing.notices == ["No lesson fits in 5 tokens, of 1 that would be briefed."]
    assert briefing.markdown.startswith("Note from okl")
