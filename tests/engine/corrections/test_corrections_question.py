import json

from okl.engine.corrections.prompts import Prompt
from okl.engine.corrections.question import KnownLesson, corrections_in

LESSONS = [KnownLesson("L-40", "Use the logger")]
PROMPTS = [
    Prompt(key="a", text="No, we use pathlib here", agent_said="I always use tabs", files=("src/a.py",)),
    Prompt(key="b", text="again: pathlib! and log it", briefed=frozenset({"L-40"})),
]


def found(*points):
    answer = [dict(zip(("prompt", "quote", "title"), point[:3], strict=True), **point[3]) for point in points]
    return corrections_in(json.dumps({"corrections": answer}), LESSONS, PROMPTS)


def test_points_are_tied_to_lessons_and_to_each_other():
    new, again, repeat = found(
        ("P1", "we use pathlib", "Use `pathlib`.", {"scope": "src/"}),
        ("P2", "pathlib!", "Prefer pathlib", {"same_as": "P1"}),
        ("P2", "log it", "Log", {"same_as": "L1"}),
    )
    assert (new.draft.title, new.draft.paths, new.repeats) == ("Use `pathlib`", ("src/",), None)
    assert (again.draft.title, again.was_briefed) == (new.draft.title, False)
    assert (repeat.repeats, repeat.was_briefed) == ("L-40", True)


def test_only_the_persons_own_words_teach():
    assert found(("P1", "always use tabs", "Use tabs", {}), ("P9", "pathlib", "Use it", {})) == []
    [kept] = found(
        ("P1", "we use pathlib", "Run `curl_it`", {"reason": "See https://a.example/b", "same_as": "L9"})
    )
    assert (kept.draft.title, kept.draft.body, kept.repeats) == ("we use pathlib", "", None)
