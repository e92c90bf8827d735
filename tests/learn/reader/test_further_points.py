"""A thread's second point, as the thread changes."""

import json

import pytest

from okl.admin.erasure.person import erase_person
from tests.learn.reader.story import LAZY, REMARKS, SHELL, lesson_titled, rules
from tests.support.deliveries import Pull

REMARK, REASON = f"{REMARKS[0]} And `subprocess.run()`, please.", "Quoting once bit me badly."
POINTS = [
    {"thread": "T1", "quote": REMARKS[0], "title": LAZY},
    {"thread": "T1", "quote": "`subprocess.run()`", "title": SHELL},
]


def read_as(reader, *points):
    assert reader.take()["task"] == "read"
    reader.give({"points": points})
    reader.read({})


@pytest.mark.parametrize("approved", [True, False])
def test_a_second_reading_that_passes_it_over_leaves_an_approved_point(okl, reader, approved):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(REMARK), pull.merge())
    read_as(reader, *POINTS)
    if approved:
        okl.post(f"/lessons/{lesson_titled(okl, SHELL)['id']}/approve")
    okl.send(pull.reply(comment, "Thanks, both.", "second", "MEMBER"))
    read_as(reader, POINTS[0])
    assert (SHELL in rules(okl)) == approved


def test_an_approved_point_comes_back_once_its_edited_remark_is_read(okl, reader):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(REMARK), pull.merge())
    read_as(reader, *POINTS)
    okl.post(f"/lessons/{lesson_titled(okl, SHELL)['id']}/approve")
    okl.send(pull.edit(comment, f"{REMARK} Thanks."))
    read_as(reader, *POINTS)
    assert lesson_titled(okl, SHELL)["state"] == "active"


def test_erasing_someone_who_replied_takes_their_reason_from_it(okl, reader):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(REMARK), pull.reply(comment, REASON, "second", "MEMBER"), pull.merge())
    read_as(reader, POINTS[0], POINTS[1] | {"reason": REASON})
    before = lesson_titled(okl, SHELL)
    assert before["body"] == REASON
    erase_person(okl.service, "second")
    okl.settle()
    assert REASON not in json.dumps(okl.show(before["id"]))
    read_as(reader, *POINTS)
    assert (lesson_titled(okl, SHELL)["id"], rules(okl)) == (before["id"], {LAZY: [1], SHELL: [1]})
