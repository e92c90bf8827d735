"""The main loop, through real processes on both runtimes."""

from tests.support.deliveries import ADVICE, HUNK, Pull
from tests.support.harness import Deployment


def test_a_comment_is_quarantined_until_its_merge(tmp_path, runtime):
    with Deployment(tmp_path, **runtime) as okl:
        pull = Pull("acme/shop", 1)
        okl.send(pull.open(), pull.comment(ADVICE, hunk=HUNK))
        assert okl.states() == ["quarantined"]
        okl.send(pull.merge())
        assert okl.states() == ["candidate"]
        assert okl.get("/status")["review_comments"] == 1
