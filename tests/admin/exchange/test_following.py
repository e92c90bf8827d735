import json

import pytest

from okl.admin.exchange.tables import Imported
from okl.records.lessons.tables import Lesson
from tests.admin.exchange.test_round_trips import bring, populate
from tests.support.deliveries import merged_advice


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


def test_the_servers_own_reader_is_asked_once(okl, model):
    model.answer = {"passages": [{"passage": "P1", "rules": [{"title": "Store prices in cents"}]}]}
    assert [bring(okl, AGENTS_md="Prices are cents.")["new"] for _ in range(2)] == [1, 0]
    assert [each["title"] for each in okl.lessons()] == ["Store prices in cents"]
    assert (
        sum("Prices are cents" in json.dumps(each) and "P1" in json.dumps(each) for each in model.requests)
        == 1
    )


def test_when_the_servers_reader_fails_rules_keep_their_own_words(okl, model):
    model.status = 400
    report = bring(okl, apply=False, AGENTS_md="- Use tabs.")
    assert report["lessons"][0]["title"] == "Use tabs" and "their own words" in report["notes"][0]


def test_a_rule_that_was_learned_is_not_added_again(okl):
    okl.send(*merged_advice(1))
    [learned] = okl.lessons()
    assert bring(okl, AGENTS_md=f"## Shell\n- {learned['title']}.")["new"] == 0
    assert okl.states() == ["active"]


def exported(okl, repo="acme/shop"):
    return okl.request("GET", "/export", repo=repo).text


def test_an_export_that_comes_back_from_another_repository_adds_nothing(okl):
    populate(okl)
    before = okl.states()
    bring(okl, repo="acme/fork", export_json=exported(okl))
    okl.call("PATCH", f"/lessons/{okl.lessons('acme/fork')[0]['id']}", {"title": "Spawn no shell"})
    assert bring(okl, export_json=exported(okl, "acme/fork"))["new"] == 0
    assert okl.states() == before


def test_elsewhere_candidates_stay_candidates_and_silent_detectors_silent(okl):
    okl.send(*merged_advice(1))
    okl.record("Leave no FIXME", detector={"kind": "regex", "pattern": "FIXME", "level": "shadow"})
    bring(okl, repo="acme/fork", export_json=exported(okl))
    okl.advance(86_400)
    assert okl.states("acme/fork") == okl.states() == ["candidate", "active"]
    gate = okl.post("/gate", {"repo": "acme/fork", "diff": "--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n+FIXME\n"})
    assert gate["verdict"] == "pass"


def test_all_that_was_imported_can_be_exported_before_any_job_has_run(okl):
    rules = "".join(f"- Close handle {number}.\n" for number in range(12))

    def active_after(repo, name, content):
        okl.post("/import", {"repo": repo, "files": [{"name": name, "content": content}], "apply": True})
        okl.post("/import/finish", {"repo": repo})
        return len(okl.lessons(repo, state="active"))

    assert active_after("acme/shop", "AGENTS.md", rules) == 12
    assert active_after("acme/fork", "export.json", exported(okl)) == 12
    files = [{"name": "export.json", "content": exported(okl)}]
    okl.post("/import", {"repo": "acme/third", "files": files, "apply": True})
    assert okl.post("/rulebook/export", {"repo": "acme/third", "committed": None})["rules"] == 12


@pytest.mark.parametrize(
    ("rule", "title", "body"),
    [
        ("## Never\n### CI\n- Skip a job.", "Skip a job", ""),
        ("- Don’t nap. It is slow.", "Don't nap", "Don’t nap. It is slow."),
        ("- Please use **[tabs](t.md)**.", "Use tabs", "Please use **[tabs](t.md)**."),
        ("- Use tabs.\n  - Even in YAML.", "Use tabs", "Use tabs.\n- Even in YAML."),
    ],
)
def test_a_lesson_from_before_files_were_followed_is_updated_in_place(okl, rule, title, body):
    okl.record(title, body=body)
    with okl.service.write() as db:
        lesson = db.get_one(Lesson, 1)
        lesson.origin = "import"
        db.add(Imported(repo_id=lesson.repo_id, identity="x", lesson_id=1, place="AGENTS.md, line 1"))
    assert [bring(okl, AGENTS_md=rule)["changed"] for _ in range(2)] == [1, 0]
    assert okl.states() == ["active"]
