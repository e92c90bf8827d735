import pytest

from okl.local.agents.citations import checked

MONEY = (
    "def to_cents(amount):\n    return round(amount * 100)\n\n\ndef show(cents):\n    return cents / 100\n"
)


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("OKL_HOME", str(tmp_path / "home"))


@pytest.fixture
def cards(checkout):
    checkout.commit(
        {"lib/money.py": MONEY, "lib/tax/rates.py": "VAT = 20\n", "app.py": "total = to_cents(1)\n"}
    )

    def check(title="A rule", **fields):
        return [
            each["card"] for each in checked([{"title": title, "card": "card", **fields}], str(checkout.path))
        ]

    return check


def test_what_still_holds_or_never_was_here_is_not_marked(cards):
    assert cards("Use `to_cents()` from `lib/money.py`", paths=["lib/**/*.py"]) == ["card"]
    assert cards("Use `itertools.zip_longest` in `jobs/new.py`", paths=["jobs/", "jobs/*.py"]) == ["card"]


def test_a_file_is_followed_through_renames_committed_or_not(cards, checkout):
    checkout.git("mv", "lib/money.py", "lib/cash.py")
    checkout.commit()
    checkout.git("mv", "lib/cash.py", "lib/naïve cash.py")
    [card] = cards(example={"path": "lib/money.py", "before": "x"})
    assert "`lib/money.py` is now `lib/naïve cash.py`" in card


def test_a_moved_folder_is_followed(cards, checkout):
    checkout.git("mv", "lib/tax", "taxes")
    checkout.commit()
    assert "`lib/tax` is now `taxes`" in cards(paths=["lib/tax/**"])[0]


def test_a_lesson_is_dropped_only_when_all_its_scope_is_gone(cards, checkout):
    checkout.git("rm", "-r", "lib/tax")
    checkout.commit()
    assert cards(paths=["lib/tax/*.py"]) == cards(paths=["lib/tax/*.py"], form="line") == []
    assert cards(paths=["lib/tax/*.py", "*.sql"], form="line") == ["card"]
    assert "`lib/tax` no longer exists" in cards(paths=["lib/tax/*.py", "*.sql"])[0]
    assert "no longer exists" in cards(example={"path": "lib/tax/rates.py", "before": "x"})[0]


def test_a_renamed_function_is_followed(cards, checkout):
    assert cards("Use `money.to_cents(x)`") == ["card"]
    checkout.commit(
        {"lib/money.py": MONEY.replace("to_cents", "to_cents_exact"), "app.py": "total = to_cents_exact(1)\n"}
    )
    assert "`to_cents` is now `to_cents_exact`" in cards("Use `money.to_cents(x)`")[0]


def test_a_removed_function_is_marked_unless_it_was_the_mistake(cards, checkout):
    checkout.write("lib/money.py", "")
    checkout.write("app.py", "")
    assert "`to_cents` no longer exists" in cards("Use `to_cents`")[0]
    assert cards("Use `Decimal` instead of `to_cents`") == ["card"]
    assert cards(
        "`to_cents` loses money", example={"path": "app.py", "before": "to_cents(1)", "after": "1"}
    ) == ["card"]


def test_a_folder_without_git_changes_nothing(tmp_path):
    lesson = {"title": "Use `to_cents`", "card": "card", "paths": ["lib/money.py", "../secret/x"]}
    assert checked([lesson], str(tmp_path)) == [lesson]
