import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.engine.threads.markdown import FencedBlock, parse


@pytest.mark.parametrize(
    ("body", "sentences"),
    [
        ("Close it, e.g. with `a. B()`. Then log.", ["Close it, e.g. with `a. B()`.", "Then log."]),
        ("> I feel that\nwe always want `eval`\n\nCertainly not.", ["Certainly not."]),
        (
            "We agreed (right?) on tabs. (Ask Ann.) Do it",
            ["We agreed (right?) on tabs.", "(Ask Ann.)", "Do it"],
        ),
        ("- > quoted in a list\n- mine", ["mine"]),
        ("~~Use `a()`.~~ **Use** `b()`.", ["Use `b()`."]),
        ("Keep __init__, <b> and `http.Get` whole", ["Keep __init__, <b> and `http.Get` whole"]),
        ('It says "Stop. Look. Listen". Why?', ['It says "Stop. Look. Listen".', "Why?"]),
        ("wrapped in the\nmiddle\nNext point", ["wrapped in the middle", "Next point"]),
        ("请不要这样。它没有时区。", ["请不要这样。", "它没有时区。"]),
    ],
)
def test_sentences_are_the_writers_own(body, sentences):
    assert [sentence.text for sentence in parse(body).sentences] == sentences


def test_prose_and_blocks_keep_their_order():
    first, block, last = parse("a\n```C x\nb\n```\nc").parts
    assert (first[0].text, block, last[0].text) == ("a", FencedBlock("c", "b"), "c")


PIECES = [*"`.?\"'()[]\n >*_\\", "~~", "```", "http://a.b", "](x)", "Word ", "&lt;", "’", "\x01"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_a_sentence_and_its_mask_line_up(body):
    assert all(len(sentence.text) == len(sentence.own) > 0 for sentence in parse(body).sentences)
