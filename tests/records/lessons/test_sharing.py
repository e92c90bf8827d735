from okl.records.lessons.links import open_pairs
from okl.records.repos.registry import repo_named
from tests.support.deliveries import merged_advice


def proposed(okl, repo):
    with okl.service.read() as db:
        return [(a.label, b.label) for a, b in open_pairs(db, repo_named(db, repo).id, "elsewhere")]


def test_a_lesson_found_in_two_repositories_is_proposed_and_an_admin_decides(okl):
    for repo in ("acme/shop", "acme/blog", "rival/shop"):
        okl.send(*merged_advice(1, repo=repo))
    assert (proposed(okl, "acme/shop"), proposed(okl, "rival/shop")) == ([("L-2", "L-1")], [])
    blog, rival = okl.token("maintainer", "acme/blog"), okl.token("maintainer", "rival/shop")
    assert okl.get("/lessons/L-2", token=blog)["links"] == []
    assert okl.request("GET", "/lessons/L-1", token=blog).status_code == 404
    assert okl.request("POST", "/lessons/L-2/share", {}, blog).status_code == 403

    okl.post("/lessons/L-1/share")
    shared = okl.get("/lessons/L-1", token=blog)
    assert (shared["sources"], shared["history"], shared["repo"]) == ([], [], "acme")
    assert okl.request("POST", "/lessons/L-1/disable", {}, blog).status_code == 403
    assert okl.request("GET", "/lessons/L-1", token=rival).status_code == 404
    assert proposed(okl, "acme/shop") == []
