"""A maintainer may adopt the lesson of a pull request that will never reach the default branch."""

import pytest

from tests.learn.github.talk import review


def approved(scene):
    scene.settle().okl.post("/lessons/L-1/approve")
    return scene.settle().okl.states()


@pytest.mark.parametrize("reviewer", ["maya", "passer-by"])
def test_the_lesson_of_a_closed_one_is_adopted_and_briefed(connected, reviewer):
    review(connected.repo, by=reviewer)[0].close()
    assert "okl approve" in connected.settle().okl.show("L-1")["reason"]
    assert approved(connected) == ["active"]
    asked = {"repo": "acme/shop", "task": "call os.system", "paths": ["src/job0.py"]}
    assert "L-1" in connected.okl.post("/brief", asked)["markdown"]


def test_so_is_that_of_one_on_a_side_branch(connected):
    connected.repo.branches["experiment"] = connected.repo.head
    review(connected.repo, base="experiment")[0].merge()
    assert "side branch" in connected.settle().okl.show("L-1")["reason"]
    assert approved(connected) == ["active"]


def test_an_approval_from_before_the_closing_adopts_nothing(connected):
    pull, _ = review(connected.repo)
    assert approved(connected) == ["quarantined"]
    pull.close()
    assert connected.settle().okl.states() == ["discarded"]


def test_an_adopted_lesson_goes_with_its_comment(connected):
    pull, comment = review(connected.repo)
    pull.close()
    assert approved(connected) == ["active"]
    comment.delete()
    assert connected.settle().okl.states() == ["discarded"]
