import json

import pytest

from tests.admin.exchange.test_round_trips import bring


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("## Never do\n### CI\n- Skip a job.", "Never do › CI: Skip a job"),
        ("Do not do the following.\n\n- Skip a job.", "Do not do the following: Skip a job"),
        ("**Never**\n- Skip a job.", "Never: Skip a job"),
        ("❌ Bad\n- Skip a job.", "❌ Bad: Skip a job"),
        ("- NEVER:\n  - Skip a job.", "NEVER: Skip a job"),
        ("## Stack\n- Go and MySQL\n- No `unsafe`.", "Stack: No `unsafe`"),
    ],
)
def test_a_rule_keeps_what_governs_it(okl, text, title):
    assert [each["title"] for each in bring(okl, apply=False, AGENTS_md=text)["lessons"]] == [title]


def test_importing_again_follows_the_file(okl):
    bring(okl, AGENTS_md="## A\n- Use tabs.\n- Always squash commits.\n- Sort the imports.")
    report = bring(okl, AGENTS_md="## B\n- Use tabs.\n- Never squash commits.")
    assert (report["new"], okl.states()) == (1, ["active", "retired", "retired", "active"])


def test_a_readers_answer_words_and_matches_the_rules(okl):
    okl.record("Indent with tabs")
    asked = {
        "repo": "acme/shop",
        "files": [{"name": "AGENTS.md", "content": "- Use tabs.\n- Prices are cents."}],
    }
    [key] = okl.post("/import", asked | {"reader": "caller"})["questions"]
    rules = [{"title": "Use tabs", "same_as": "L-1"}, {"title": "Store prices in cents"}]
    answer = {"passages": [{"passage": f"P{n}", "rules": [rule]} for n, rule in enumerate(rules, 1)]}
    okl.post("/import", asked | {"apply": True, "answers": {key: json.dumps(answer)}})
    assert [each["title"] for each in okl.lessons()] == ["Indent with tabs", "Store prices in cents"]
