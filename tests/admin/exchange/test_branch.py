"""An imported file is followed on the default branch."""

from tests.admin.exchange.test_round_trips import bring

RULES = "- Use tabs in every makefile.\n- Sort the imports.\n"


def active(okl):
    return [each["title"] for each in okl.lessons(state="active")]


def imported(scene, on_branch=RULES, here=RULES):
    scene.repo.push({"AGENTS.md": on_branch})
    scene.settle()
    bring(scene.okl, AGENTS_md=here)
    return scene.okl


def test_a_push_updates_and_retires_its_rules(connected):
    okl = imported(connected)
    connected.repo.push(
        {"AGENTS.md": "- Use tabs in every new makefile.\n\n@more.md\n", "more.md": "- Pin it."}
    )
    connected.settle()
    assert active(okl) == ["Use tabs in every new makefile", "Pin it"]
    assert okl.states() == ["active", "retired", "active"]
    connected.repo.push({"AGENTS.md": None})
    connected.settle()
    assert active(okl) == []


def test_another_branch_or_a_broken_file_changes_nothing(connected):
    okl = imported(connected)
    connected.repo.push({"AGENTS.md": "- Skip the tests."}, branch="side")
    connected.repo.push({"AGENTS.md": "<!-- okl:begin -->\n"})
    connected.settle()
    assert okl.states() == ["active", "active"]


def test_an_older_file_on_the_branch_does_not_undo_an_import(connected):
    okl = imported(connected, here=f"{RULES}- Close every cursor.\n")
    connected.repo.push({"other.py": "x = 1\n"})
    connected.settle()
    assert okl.states() == ["active"] * 3


def test_a_polled_repository_follows_a_merge(polling):
    okl = imported(polling)
    pull = polling.repo.open_pull({"AGENTS.md": "- Sort the imports.\n"})
    polling.advance(600)
    assert okl.states() == ["active", "active"]
    pull.merge()
    polling.advance(600)
    assert okl.states() == ["retired", "active"]


def test_a_broken_file_is_named_until_it_is_mended_and_utf_16_is_followed(connected):
    okl = imported(connected)
    connected.repo.push({"AGENTS.md": "<!-- okl:begin -->\n"})
    connected.settle()
    assert "AGENTS.md: It should have one" in okl.get("/github")["repos"][0]["problem"]
    connected.repo.push(
        {"AGENTS.md": f"{RULES}- Close the café.\n".encode("utf-16").decode(errors="surrogateescape")}
    )
    connected.settle()
    assert (active(okl)[-1], okl.get("/github")["repos"][0]["problem"]) == ("Close the café", None)


def test_a_file_too_large_to_fetch_is_not_taken_for_a_deleted_one(connected):
    okl = imported(connected)
    connected.repo.push({"AGENTS.md": RULES + " " * 2**20})
    connected.settle()
    assert okl.states() == ["active", "active"]
    assert "over 1 MB" in okl.get("/github")["repos"][0]["problem"]


def test_the_rulebook_is_not_taken_for_a_rule_file(okl):
    files = [{"name": ".okl/rulebook.toml", "content": '[L-1]\ntitle = "Never eval"\n'}]
    reply = okl.request("POST", "/import", {"repo": "acme/shop", "files": files, "apply": True})
    assert "okl's own rulebook" in reply.json()["detail"]
