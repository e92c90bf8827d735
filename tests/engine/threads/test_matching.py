import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.engine.embedding import load_embedder
from okl.engine.lessons.values import Draft
from okl.engine.threads.matching import Point, compare, point_of
from okl.engine.threads.wording import word_text


@pytest.fixture(params=["words", "embedding"])
def embedder(request):
    if request.param == "words":
        return None
    return load_embedder() or pytest.skip("the embedding model is unavailable")


def relation(first, second, embedder):
    a, b = (point_of(word_text(text), embedder) for text in (first, second))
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
        (SWAP, "`os.system` lets file names inject commands. Can we switch to `subprocess.run`?"),
        ("Use `///` instead of `//`", "Prefer `///` over `//`"),
        ("Don't leave commented out code around", "Never leave any commented out code behind"),
        ('"correctly" is never needed in test names', '"correctly" is always redundant in test names'),
        ("Keep the import list sorted", "The import list should be sorted."),
    ],
)
def test_one_point_in_other_words_is_the_same(first, second, embedder):
    assert relation(first, second, embedder) == "same"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SWAP, "Use `os.system` instead of `subprocess.run`."),
        (SWAP, "Don't use `subprocess.run`, use `os.system`."),
        ("Always use `assert_called`.", "Never use `assert_called`."),
        ("Always validate input in handlers.", "Never validate input in handlers."),
        ("Use tabs instead of spaces.", "Use spaces instead of tabs."),
        ("Use single quotes for strings.", "Use double quotes for strings."),
        ("Call `flush` before `close`.", "Call `close` before `flush`."),
        ("Omit the trailing comma in lists.", "Never omit the trailing comma in lists."),
        ("In tests, mock the database client.", "In tests, don't mock the database client."),
        ("Use `true` instead of `TRUE`", "Use `TRUE` instead of `true`"),
    ],
)
def test_opposite_advice_is_a_conflict(first, second, embedder):
    assert relation(first, second, embedder) == "conflict"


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
        ("Use `false` instead of `true`", "Use `False` instead of `True`"),
        ("请使用缓存保存查询结果", "请不要使用缓存保存查询结果"),
    ],
)
def test_lookalikes_are_not_merged(first, second, embedder):
    assert relation(first, second, embedder) != "same"


def test_a_titles_bracket_counts_where_there_is_no_body(embedder):
    thin = point_of(Draft(title="Use `os.system()` (never call `subprocess.run()`)"), embedder)
    assert compare(thin, point_of(word_text(SWAP), embedder)).relation == "conflict"


def test_a_recorded_lesson_matches_through_its_body(embedder):
    recorded = point_of(Draft(title="No shells", body=SWAP), embedder)
    assert compare(recorded, point_of(word_text(SWAP), None)).relation == "same"


def test_a_point_survives_storage(embedder):
    point = point_of(word_text(SWAP), embedder)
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
points = st.builds(lambda title, body: point_of(Draft(title=title, body=body), None), titles, titles)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(points, points)
def test_comparison_is_symmetric_and_bounded(a, b):
    assert compare(a, b) == compare(b, a)
    assert 0 <= compare(a, b).score <= 1
    assert compare(a, a).relation != "conflict"
    assert len(a.keys) <= 12
