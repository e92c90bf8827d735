"""No answer, however odd, gets past the checks or breaks them."""

import json

from hypothesis import given
from hypothesis import strategies as st

from okl.engine.reader.grounding import supported_scope
from okl.engine.reader.grouping import grouping_in
from okl.engine.reader.questions import BadAnswer
from okl.engine.reader.reading import outcomes_in, read_question
from okl.engine.reader.shortlist import shortlist
from okl.engine.reader.threads import Said, ShownThread
from okl.engine.reader.tidying import ShownLesson, ShownSource, tidied_in

THREADS = [
    ShownThread(n, "src/a.py", "+old_call()", (Said(n, "reviewer", f"use `helper_{n}` here", True),))
    for n in range(3)
]
IDS = st.sampled_from(
    ["T1", "T2", "T3", "T9", "T1.2", "L1", "L2", "L3", "L4", "L0", "l1", "", "L²", "L1.1", "L1.2", "L2.1"]
)
TEXT = st.sampled_from(
    ["use `helper_0`", "Use `helper_1`, not `old_call`", "Use `made_up`", "here", "", "<!-- x -->"]
)
SCOPES = st.sampled_from(["src/", "*.py", "docs/", "[", "!src/", "\\", ""])


@given(
    st.lists(
        st.fixed_dictionaries(
            {"thread": IDS, "quote": TEXT, "title": TEXT, "same_as": IDS, "reverses": IDS, "scope": SCOPES}
        )
    ),
    st.lists(IDS),
)
def test_every_point_taken_is_grounded_and_links_only_backwards(points, nothing):
    try:
        outcomes = outcomes_in(json.dumps({"points": points, "nothing": nothing}), ["Known"], THREADS)
    except BadAnswer:
        return
    for (position, _), outcome in outcomes.items():
        if outcome.draft:
            assert outcome.draft.title and "made_up" not in outcome.draft.title
            assert outcome.quote in THREADS[position].comments[0].text
            assert outcome.same_lesson in (None, 0) and outcome.draft.paths in ((), ("src/",))
            assert outcome.same_point is None or (
                outcome.same_point[0] < position and outcomes[outcome.same_point].draft
            )


@given(st.lists(st.fixed_dictionaries({"lessons": st.lists(IDS, max_size=4)})))
def test_a_group_has_a_new_lesson_and_none_that_changed_or_is_in_another(groups):
    found = grouping_in(json.dumps({"groups": groups}), unchanged=[0, 1, 3], new=1).groups
    used = [position for group in found for position in group]
    assert len(used) == len(set(used)) and 2 not in used
    assert all(len(group) > 1 and 0 in group for group in found)


SORTED = st.lists(st.fixed_dictionaries({"sources": st.lists(IDS)}))


@given(st.lists(st.fixed_dictionaries({"lesson": IDS, "points": SORTED, "title": TEXT})))
def test_tidying_uses_no_source_twice_and_empties_no_lesson(entries):
    lessons = [
        ShownLesson("One", "", ("a.py",), (ShownSource("a.py", "One", "w"),) * count) for count in (2, 1)
    ]
    for position, entry in tidied_in(json.dumps({"entries": entries}), lessons).items():
        strays = [source for group in entry.strays for source in group]
        assert len(set(strays)) == len(strays) < len(lessons[position].sources)


def test_a_scope_that_no_file_supports_falls_back_to_the_language():
    assert (
        supported_scope(["docs/"], ["src/a.py"]) == supported_scope(["*.py"], ["src/a.py"]) == ((), "python")
    )


def test_the_schema_suits_strict_providers():
    schema = read_question([], THREADS, [0, 0, 0]).schema
    for part in (schema, *schema["$defs"].values()):
        assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)


def test_a_short_list_has_the_most_repeated_and_the_nearest():
    lessons = [f"Sort the widgets of kind {number}" for number in range(50)] + ["Close database cursors"]
    chosen = shortlist(lessons, ["this cursor is never closed"], 10)
    assert (len(chosen), chosen[:3], chosen[-1]) == (10, [0, 1, 2], 50)
