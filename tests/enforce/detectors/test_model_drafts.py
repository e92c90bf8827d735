import pytest

EXAMPLE = {
    "path": "a.py",
    "before": "def add(item, items=[]): pass",
    "after": "def add(item, items=None): pass",
}


def detectors_after(okl, model, answer):
    model.answer = answer
    lesson = okl.record("Default arguments must not be mutable", example=EXAMPLE)
    okl.call("PATCH", f"/lessons/{lesson}", {"body": "They are shared between calls."})
    okl.settle()
    return okl.get("/detectors", repo="acme/shop")


def test_a_models_pattern_starts_in_shadow_and_outlasts_a_rewording(okl, model):
    (found,) = detectors_after(okl, model, {"kind": "regex", "pattern": r"def .*=\[\]"})
    assert (found["origin"], found["level"], found["language"]) == ("model", "shadow", "python")
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "answer",
    [
        {"kind": "regex", "pattern": "items="},
        {"kind": "regex", "pattern": "elsewhere"},
        {"kind": "ast", "pattern": "def ("},
        {"kind": "none"},
        {"kind": "shell"},
    ],
)
def test_a_pattern_that_does_not_tell_before_from_after_is_dropped(okl, model, answer):
    assert detectors_after(okl, model, answer) == []
