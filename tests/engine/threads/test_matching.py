import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.engine.lessons.values import Draft
from okl.engine.threads.matching import Point, compare, point_of
from okl.engine.threads.wording import word_text


def relation(first, second):
    a, b = (point_of(word_text(text)) for text in (first, second))
    assert compare(a, b) == compare(b, a)
    return compare(a, b).relation if set(a.keys) & set(b.keys) else "never compared"


SWAP = "Use `subprocess.run` instead of `os.system`."


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SWAP, "We never call `os.system()` because it goes through a shell. Always use `subprocess.run()`."),
        (SWAP, "`os.system` is unsafe. Our convention is `subprocess.run`."),
        (SWAP, "Could you replace os.system with subprocess.run?"),
        (SWAP, "Rather than `os.system(cmd)`, let's go with `subprocess.run(cmd)`"),
        (SWAP, "Please don't use `os.system`, we have `subprocess.run` for that."),
        ("Use `///` instead of `//`", "Prefer `///` over `//`"),
        ("Don't leave commented out code around", "Please never leave any commented out code around."),
        ("Keep the import list sorted", "The import list should be sorted."),
        ("Always use `paths.normalise` for user input.", "Use `paths.normailse` here."),
        ("Use `text.truncate` instead of slicing.", "Prefer `text.trunncate`."),
    ],
)
def test_one_point_in_other_words_is_the_same(first, second):
    assert relation(first, second) == "same"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SWAP, "Use `os.system` instead of `subprocess.run`."),
        (SWAP, "Don't use `subprocess.run`, use `os.system`."),
        ("Always use `assert_called`.", "Never use `assert_called`."),
        ("Always validate input in handlers.", "Never validate input in handlers."),
        ("Use tabs instead of spaces.", "Use spaces instead of tabs."),
        ("Call `flush` before `close`.", "Call `close` before `flush`."),
        ("Omit the trailing comma in lists.", "Never omit the trailing comma in lists."),
        ("In tests, mock the database client.", "In tests, don't mock the database client."),
        ("Use `true` instead of `TRUE`", "Use `TRUE` instead of `true`"),
    ],
)
def test_opposite_advice_is_a_conflict(first, second):
    assert relation(first, second) == "conflict"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SWAP, "Use `subprocess.Popen` instead of `os.system`."),
        ("Use `json.loads` to parse replies.", "Use `orjson.loads` to parse replies."),
        ("Limit source lines to 80 columns.", "Limit source lines to 100 columns."),
        ("Store session tokens in Redis.", "Store session tokens in Postgres."),
        ("Update the cache with the lock held.", "Update the cache without the lock held."),
        ('"correctly" is redundant in test names', '"should" is redundant in test names'),
        ("Remove this.", "Remove this."),
        ("Use `db.fetch_all_rows`.", "I don't think we should use `db.fetch_all_rows` for reports."),
        ("Use single quotes for strings.", "Use double quotes for strings."),
        ("Use `db.fetch_row`.", "Use `db.fetch_rows`."),
        ("Use `log.info` for requests.", "Use `log.info` during startup."),
        ("Use `false` instead of `true`", "Use `False` instead of `True`"),
        ("请使用缓存保存查询结果", "请不要使用缓存保存查询结果"),
    ],
)
def test_lookalikes_are_not_merged(first, second):
    assert relation(first, second) != "same"


def test_a_recorded_lesson_matches_through_its_body():
    recorded = point_of(Draft(title="No shells", body=SWAP))
    assert compare(recorded, point_of(word_text(SWAP))).relation == "same"


def test_a_point_survives_storage():
    point = point_of(word_text(SWAP))
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(point), type=Point) == point


PIECES = [
    "use",
    "never",
    "instead of",
    "`a.b_c`",
    "`long_name()`",
    "`.`",
    "`",
    "before",
    "tabs",
    "spaces",
    ",",
    "7",
]
titles = st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join)
points = st.builds(lambda title, body: point_of(Draft(title=title, body=body)), titles, titles)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(points, points)
def test_comparison_is_symmetric_and_bounded(a, b):
    assert compare(a, b) == compare(b, a)
    assert 0 <= compare(a, b).score <= 1
    assert compare(a, a).relation != "conflict"
    assert len(a.keys) <= 13
