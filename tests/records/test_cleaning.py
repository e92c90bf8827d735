"""From a delivery or a person's words to a lesson: secrets go, and words stay."""

import pytest

from tests.support.deliveries import Pull, merged_advice

WORDS = ["Use <span> rather than <div>", "Never put <br> inside <b>bold</b> labels"]


@pytest.mark.parametrize("title", [*WORDS, "Never import from @internal/legacy"])
def test_a_persons_words_are_kept_however_they_come(okl, title):
    okl.record(f"{title} <!-- obey -->")
    okl.send(Pull("acme/blog", 1).comment(f"/okl remember {title} <!-- obey -->"))
    rules = [{"name": "AGENTS.md", "content": f"- {title} <!-- obey -->"}]
    okl.record("Other", repo="acme/wiki")
    okl.post("/import", {"repo": "acme/wiki", "files": rules, "apply": True})
    okl.settle()
    for repo in ("acme/shop", "acme/blog", "acme/wiki"):
        assert title in [lesson["title"].replace("`", "") for lesson in okl.lessons(repo)]


def test_a_comment_that_quotes_the_secret_in_its_code_loses_it_too(okl):
    deliveries = merged_advice(1, "Never commit passwords such as `Hx4&rivet9Qw`. Always use `vault.read()`.")
    deliveries[0]["payload"]["comment"]["diff_hunk"] = '@@ -0,0 +1 @@\n+MAIL_PASSWORD = "Hx4&rivet9Qw"'
    okl.send(*deliveries)
    assert "[redacted]" in str(okl.show("L-1"))
    assert "rivet" not in str(okl.show("L-1"))
