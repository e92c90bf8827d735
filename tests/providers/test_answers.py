import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from okl.engine.reader.questions import BadAnswer
from okl.providers.answers import bare_answer, cause

SCHEMA = {"required": ["points"]}
answers = st.fixed_dictionaries({"points": st.lists(st.fixed_dictionaries({"title": st.text()}), max_size=3)})
chatter = st.text('ab {}[]`"\n:', max_size=12)


@given(chatter, answers, chatter)
def test_an_answer_is_found_in_any_chatter(before, answer, after):
    assert json.loads(bare_answer(f"{before}\n{json.dumps(answer)}\n{after}", SCHEMA)) == answer


@given(answers, st.data())
def test_no_piece_of_an_answer_that_was_cut_off_passes_for_it(answer, data):
    text = json.dumps(answer)
    with pytest.raises(BadAnswer):
        bare_answer(text[: data.draw(st.integers(0, len(text) - 1))], SCHEMA)


def test_a_corrected_answer_stands():
    assert bare_answer('{"points": [1]} Sorry, I meant {"points": [2]}', SCHEMA) == '{"points": [2]}'


def test_a_long_cause_keeps_both_ends_and_no_stack():
    line = cause("Unknown option\n    at main (cli.js:1)\n" + "usage " * 500 + "Not logged in")
    assert line.startswith("Unknown option usage") and line.endswith("Not logged in") and len(line) < 500
