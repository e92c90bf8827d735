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
    assert f"{lesson} block waiting 1 Log, do not print" in " ".join(okl("list").split())
    assert "Removed" in okl("remove", lesson)
    assert [each["lesson_id"] for each in json.loads(okl("list", "--json"))] == [wired.lesson]


def test_a_frozen_path_and_a_required_line_hold_a_change(wired):
    frozen, header = wired.record("Leave the legacy code"), wired.record("Name the licence", paths=["src/"])
    wired.okl("detector", "set", frozen, "legacy/", "--kind", "frozen", "--level", "block")
    wired.okl("detector", "set", header, "^# SPDX", "--kind", "required", "--level", "block")
    wired.commit({"legacy/a.py": "a = 1\nb = 2\n", "src/bare.py": "a = 1\n", "src/good.py": "# SPDX\n"})
    report = json.loads(wired.okl("gate", "--base", "origin/main", "--format", "json").stdout)
    found = [(each["lesson_id"], each["path"], each["level"]) for each in report["findings"]]
    assert found == [(frozen, "legacy/a.py", "block"), (header, "src/bare.py", "block")]
    assert "1 finding in 1 of 2 files" in wired.okl("detector", "test", header).stdout


def test_a_client_does_not_pass_a_kind_that_it_does_not_know(wired, tmp_path):
    wired.write("a.py", "a = 1\n")
    assert wired.okl("gate").returncode == 0
    copies = [
        file for file in (tmp_path / "client").rglob("*") if file.is_file() and b'"ast"' in file.read_bytes()
    ]
    for file in copies:
        file.write_bytes(file.read_bytes().replace(b'"ast"', b'"new"'))
    done = wired.okl("gate")  # the server answers that this copy is current
    assert copies and done.returncode == 2
    assert "older than the server" in done.stdout + done.stderr
