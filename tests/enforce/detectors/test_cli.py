import json


def test_a_maintainer_tries_sets_enforces_dismisses_and_removes_a_pattern(wired):
    def okl(*arguments):
        done = wired.okl("detector", *arguments)
        return done.stdout + done.stderr

    wired.commit({".okl/config.toml": '[gate]\nexclude = ["vendor/"]\n', "vendor/a.py": "print(1)\n"})
    wired.write("naïve.py", "\ufeff# print(0)\r\nprint('[bold]\x1b[2J')\r\n")
    tried = okl("test", "--pattern", "print($$$)", "--language", "Python")
    assert tried == "naïve.py:2: print('[bold][2J')\n1 finding in 1 of 2 files.\n"
    assert "not one whole piece" in okl("test", "--pattern", "print(")

    lesson = wired.record("Log, do not print")
    assert "has no detector" in okl("enforce", lesson)
    assert "shadow: it has not passed a backtest" in okl("set", lesson, "print($$$)", "--language", "py")
    assert okl("test", lesson) == tried
    assert "block: a maintainer set this level" in okl("enforce", lesson)
    assert "Findings: 1 dismissed" in okl("dismiss", lesson, "a command prints its output")
    assert okl("list").splitlines()[-1].split() == [lesson, "block", "waiting", "1", "print($$$)"]
    assert "Removed" in okl("remove", lesson)
    assert [each["lesson_id"] for each in json.loads(okl("list", "--json"))] == [wired.lesson]
