import pytest
from msgspec.structs import replace

from okl.base.diff import FileDiff, parse_hunks
from okl.base.errors import Invalid
from okl.engine.gate import pieces
from okl.engine.gate.engine import Engine, check, check_edit, scan
from okl.engine.gate.grammars import PARSED
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector

UTCNOW = Detector(lesson_id="L-1", kind="ast", language="python", pattern="datetime.utcnow()", level="block")
PRINT = Detector(lesson_id="L-2", kind="regex", pattern=r"\bprint\(", level="warn")
MIGRATION = Detector(
    lesson_id="L-3", kind="companion", paths=("models/",), pattern="migrations/", level="block"
)


def ast(pattern, language="python"):
    return replace(UTCNOW, pattern=pattern, language=language)


def hunk(*lines, path="a.py", start=1):
    old, new = (sum(line[0] != mark for line in lines) for mark in "+-")
    return FileDiff(path, parse_hunks(f"@@ -{start},{old} +{start},{new} @@\n" + "\n".join(lines)))


def lines_of(report):
    return [finding.line for finding in report.findings]


INSTANCES = [
    ("bash", "sh", "rm -rf $A", "rm -rf $dir"),
    ("c", "c", "strcmp($$$)", "int f() { return strcmp(a, b); }"),
    ("c", "h", "long", "long size;"),
    ("cpp", "h", "using namespace std;", "using namespace std;"),
    ("csharp", "cs", "DateTime.Now", "class A { void F() { var x = DateTime.Now; } }"),
    ("css", "css", "color: $A", "a { color: red; }"),
    ("dart", "dart", "print($A)", "void f() { print(1); }"),
    ("elixir", "ex", "IO.inspect($A)", "IO.inspect(a)"),
    ("go", "go", "fmt.Println($$$)", "func f() { fmt.Println(1, 2) }"),
    ("haskell", "hs", "head $A", "f x = head x"),
    ("hcl", "tf", 'acl = "public"', 'a { acl = "public" }'),
    ("html", "html", "<center>$$$</center>", "<center>a</center>"),
    ("java", "java", "new Date()", "class A { Object d = new Date(); }"),
    ("javascript", "jsx", "var $A = $B", "var a = <b/>"),
    ("json", "json", '"latest"', '{"a": "latest"}'),
    ("kotlin", "kt", "$A!!", "fun f() { g(a!!) }"),
    ("lua", "lua", "vim.loop", "local t = vim.loop.new_timer()"),
    ("markdown", "md", "# Todo", "# Todo"),
    ("nix", "nix", "with $A; $B", "{ a = with pkgs; b; }"),
    ("php", "php", "var_dump($A)", "<?php var_dump($x);"),
    ("python", "py", "shell=True", "run(command, shell=True)"),
    ("python", "py", '{"rule": {"pattern": "f($A)"}, "constraints": {"A": {"kind": "integer"}}}', "f(1)"),
    ("ruby", "rb", "binding.pry", "binding.pry"),
    ("rust", "rs", "$A.unwrap()", "fn f() { x.unwrap(); }"),
    ("scala", "scala", "println($A)", "object A { println(1) }"),
    ("solidity", "sol", "tx.origin", "contract C { function f() public { g(tx.origin); } }"),
    ("swift", "swift", "print($A)", "print(a)"),
    ("typescript", "tsx", "$A as any", "const a = <b c={d as any}/>"),
    ("yaml", "yml", "uses: $A", "uses: x"),
    ("zig", "zig", "std.debug.print($$$)", "fn f() void { std.debug.print(1); }"),
]


@pytest.mark.parametrize(("language", "ending", "pattern", "code"), INSTANCES)
def test_patterns_match_in_each_language(language, ending, pattern, code):
    assert [found.line for found in scan(validate(ast(pattern, language)), f"a.{ending}", f"\n{code}\n")] == [
        2
    ]


def test_every_parser_has_an_example():
    assert {language for language, *_ in INSTANCES} == PARSED


@pytest.mark.parametrize(
    ("detector", "cause"),
    [
        (ast("f()", "cobol"), "Unknown language"),
        (ast("f()", "vim"), "no parser"),
        (ast(" "), "empty"),
        (ast("f("), "not one whole piece"),
        (ast("a\nb"), "not one whole piece"),
        (ast("$$$"), "match all code"),
        (ast("$_GET[$A]", "php"), "metavariable"),
        (ast('{"rule": {"kind": "nope"}}'), "refuses the rule"),
        (ast('{"rule": '), "not valid"),
        (ast("x" * 3000), "longer than"),
        (replace(PRINT, pattern="(?<=a)b"), "look-around"),
        (replace(PRINT, pattern=".*"), "every line"),
        (replace(PRINT, language="vim", within="code"), "no parser"),
        (replace(MIGRATION, paths=()), "needs `paths`"),
    ],
)
def test_a_useless_detector_is_refused_with_the_cause(detector, cause, capfd):
    with pytest.raises(Invalid, match=cause):
        validate(detector)
    assert capfd.readouterr().err == ""


def test_languages_go_by_their_other_names_too():
    assert [validate(ast("f()", name)).language for name in ("PY", "C++", "tsx")] == [
        "python",
        "cpp",
        "typescript",
    ]


def test_old_code_comments_and_strings_are_spared():
    before = "old = datetime.utcnow()\n"
    after = before + "# datetime.utcnow()\nnote = 'datetime.utcnow()'\nnew = datetime.utcnow(\n)\n"
    report = check_edit([UTCNOW], "a.py", before, after)
    assert (report.verdict, [(found.line, found.end_line) for found in report.findings]) == (
        "block",
        [(4, 5)],
    )


@pytest.mark.parametrize(
    "after",
    [
        "if a:\n    x = datetime.utcnow()\ny = 1\n",
        "y = 1\nx = datetime.utcnow()",
        "x = datetime.utcnow()\r\ny = 1\r\n",
    ],
)
def test_moving_or_indenting_old_code_is_not_writing_it(after):
    assert check_edit([UTCNOW], "a.py", "x = datetime.utcnow()\ny = 1\n", after).verdict == "pass"


@pytest.mark.parametrize(
    ("after", "lines"),
    [
        ("log(get('a', 1))  # the old host\n", []),
        ('reply = log(\n    get(\n        "a",\n        1,\n    )\n)\n', []),
        ("log(get('b', 1))\n", [1]),
        ("log(get('a', 1))\nagain = get('a', 1)\n", [2]),
    ],
)
def test_reformatting_an_old_match_or_editing_beside_it_is_not_writing_it(after, lines):
    assert lines_of(check_edit([ast("get($$$)")], "a.py", "log(get('a', 1))\n", after)) == lines


def test_an_edit_inside_a_match_counts_only_if_it_made_the_match():
    detector = ast("get($$$, verify=False)")
    call = "get(\n    {},\n    verify={}\n)\n".format
    assert lines_of(check_edit([detector], "a.py", call("url", True), call("url", False))) == [3]
    assert lines_of(check_edit([detector], "a.py", call("url", False), call("get(False)", False))) == []


def test_paths_and_language_limit_where_a_detector_looks():
    detector = replace(UTCNOW, paths=("src/", "!src/legacy/"))
    files = [
        hunk("+datetime.utcnow()", path=path) for path in ("src/a.py", "src/legacy/a.py", "b.py", "src/a.js")
    ]
    assert [found.path for found in check([detector], files).findings] == ["src/a.py"]


def test_a_pattern_without_a_language_reads_code_but_not_prose():
    files = [hunk("+datetime.utcnow()", path=path) for path in ("a.py", "a.js", "a.md", "a.yml", "a.txt")]
    report = check([replace(UTCNOW, language=None)], files)
    assert ([found.path for found in report.findings], report.unchecked) == (["a.js", "a.py"], ())


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [1, 2, 3, 4]),
        ({"within": "code"}, [1, 4]),
        ({"within": "comments"}, [2]),
        ({"unless": "stderr"}, [1, 2, 3]),
        ({"pattern": "^print"}, [1]),
    ],
)
def test_where_a_regex_may_match(changes, expected):
    text = "print(1)\n# print(2)\né = 'print(3)'\né = 'print(', print(4, file=stderr)\n"
    blocks = scan(replace(PRINT, **changes), "a.py", text)
    assert [line for found in blocks for line in range(found.line, found.end_line + 1)] == expected


def test_a_regex_never_joins_lines():
    assert scan(replace(PRINT, pattern=r"a\s+b"), "a.txt", "a\nb\n") == []


def test_levels_decide_the_verdict():
    files = [hunk("+print(datetime.utcnow())")]
    report = check([replace(UTCNOW, level="shadow"), PRINT], files)
    assert (report.verdict, report.exit_code, len(report.shadowed)) == ("warn", 0, 1)
    assert check([UTCNOW, PRINT], files).exit_code == 1


def test_a_lesson_is_reported_once_a_line_at_its_strictest():
    looser = replace(PRINT, lesson_id="L-1", pattern="utcnow")
    report = check([looser, UTCNOW], [hunk("+f(datetime.utcnow(), datetime.utcnow())")])
    assert [found.level for found in report.findings] == ["block"]


@pytest.mark.parametrize(
    ("text", "standing", "reasons"),
    [
        ("{}  # okl: ignore L-1 naive on purpose\n{}", [2], ["naive on purpose"]),
        ("# OKL: ignore l-7, l-1: old API\n{}\n{}", [3], ["old API"]),
        ("{}  # okl: ignore L-1\n{}  # okl: ignore L-12 another lesson", [1, 2], []),
        ("# okl: ignore L-1 too far up\n\n{}\n{}", [3, 4], []),
    ],
)
def test_a_waiver_with_a_reason_lifts_one_finding(text, standing, reasons):
    report = check_edit([UTCNOW], "a.py", "", text.format("a = datetime.utcnow()", "b = datetime.utcnow()"))
    assert (lines_of(report), [found.reason for found in report.waived]) == (standing, reasons)


def test_a_companion_wants_its_other_paths():
    model, migration = hunk("+x = 1", path="models/a.py", start=7), hunk("+y", path="migrations/2.sql")
    renamed = FileDiff("models/b.py", [], "renamed", "models/c.py")
    assert lines_of(check([MIGRATION], [model])) == [7]
    assert check([MIGRATION], [model, migration]).verdict == check([MIGRATION], [renamed]).verdict == "pass"
    assert check([MIGRATION], [hunk("+# okl: ignore L-3 only a comment", path="models/a.py")]).waived


@pytest.mark.parametrize(
    ("detector", "path", "lines"),
    [
        (UTCNOW, "a.py", ["     Callers that pass", "+    datetime.utcnow()", '     """', "     return 1"]),
        (UTCNOW, "a.py", ["     Some callers pass naive values:", "+    datetime.utcnow()"]),
        (UTCNOW, "a.py", ["+    >>> datetime.utcnow()"]),
        (UTCNOW, "a.py", ["     a = 1", "+    x = datetime.utcnow()", "     b = 2"]),
        (UTCNOW, "a.py", ['     """', "     a = 1", "+    x = datetime.utcnow()"]),
        (UTCNOW, "a.py", [" ", " ", "         def handler():", "+            return datetime.utcnow()"]),
        (UTCNOW, "a.py", [" def f():", '     """', "+    datetime.utcnow()"]),
        (ast("free($A)", "c"), "a.c", ["+  free(p);", "  */", " int x;"]),
        (ast("free($A)", "c"), "a.c", ["+ * free(p);"]),
        (ast("f()", "lua"), "a.lua", ["+  f()", " ]])"]),
        (ast("send($A)", "javascript"), "a.js", ["   }", "+  send(message) {", "     go();"]),
        (ast("get($A)"), "a.py", ["+    get(url,"]),
    ],
)
def test_a_hunk_that_may_not_be_code_never_blocks(detector, path, lines):
    assert check([detector], [hunk(*lines, path=path, start=40)]).findings == ()


@pytest.mark.parametrize(
    ("detector", "path", "lines"),
    [
        (UTCNOW, "a.py", ['     """Now."""', "     a = 1", "+    x = datetime.utcnow()"]),
        (UTCNOW, "a.py", ["     Gives the time.", '     """', "+    return datetime.utcnow()"]),
        (ast("free($A)", "c"), "a.c", ["  * it's done", "  */", "+  free(p);", "   } else {"]),
        (ast("var_dump($A)", "php"), "a.php", ["  /** Shows it. */", "+  var_dump($x);"]),
    ],
)
def test_a_hunk_that_is_plainly_code_blocks(detector, path, lines):
    assert check([detector], [hunk(*lines, path=path, start=40)]).verdict == "block"


@pytest.mark.parametrize(
    ("below", "verdict"), [([], "block"), ([" d = 4"], "block"), ([" '''"], "warn"), ([" d = 4"] * 3, "warn")]
)
def test_no_string_is_left_open_where_git_shows_that_the_file_ends(below, verdict):
    file = hunk(" a = 1", " b = 2", " c = 3", "+x = datetime.utcnow()", *below, start=40)
    assert check([UTCNOW], [file._replace(blob="5d2e1f0")]).verdict == verdict


@pytest.mark.parametrize(
    ("head", "is_generated"),
    [
        ("# @generated\n", True),
        ("# Generated by the protocol buffer compiler.  DO NOT EDIT!\n", True),
        ('"""This\nfile is autogenerated from the schema."""\n', True),
        ("# Do not edit the order of these.\n", False),
        ("# Ids are auto-generated.\n", False),
        ("# Generated by Django 5.1\n", False),
        ("MARK = '@generated'\n", False),
    ],
)
def test_a_file_that_says_it_is_generated_is_judged_only_by_a_frozen_rule(head, is_generated):
    frozen = Detector(lesson_id="L-9", kind="frozen", pattern="a.py", paths=("a.py",), level="warn")
    report = check_edit([UTCNOW, frozen], "a.py", head, head + "datetime.utcnow()\n")
    assert [found.lesson_id for found in report.findings] == ["L-1"] * (not is_generated) + ["L-9"]


def test_the_whole_file_settles_a_doubt_unless_it_is_another_version():
    file = hunk(" Some callers pass naive values", "+datetime.utcnow()", start=2)
    assert Engine([UTCNOW]).wants(file) and not Engine([UTCNOW]).wants(hunk("+x = 1"))
    whole = '"""\nSome callers pass naive values\ndatetime.utcnow()\n"""\n'
    assert check([UTCNOW], [file], {"a.py": whole}).verdict == "pass"
    for contents in ({}, {"a.py": "other = 1\n"}):
        report = check([UTCNOW], [file], contents)
        assert (report.verdict, report.exit_code, report.findings) == ("warn", 2, ())


def test_what_cannot_be_read_is_reported(monkeypatch):
    cut = FileDiff("a.py", parse_hunks("@@ -1,0 +1,9 @@\n+x = 1"))
    assert "middle of a hunk" in check([UTCNOW], [cut]).unchecked[0].reason
    assert "not valid" in check([replace(PRINT, pattern="(")], [hunk("+x")]).unchecked[0].reason
    assert "binary" in check([UTCNOW], [FileDiff("a.py", [], binary=True)]).unchecked[0].reason
    assert check([UTCNOW, PRINT], [FileDiff("a.png", [], binary=True)]).verdict == "pass"
    monkeypatch.setattr(pieces, "LARGEST_PARSE", 10)
    assert "too large" in check([UTCNOW], [hunk("+datetime.utcnow()")]).unchecked[0].reason


def test_a_finding_keeps_its_fingerprint_when_lines_shift_and_quotes_no_secret():
    line = "+print('ghp_" + "a1" * 18 + "')"
    [here], [there] = (check([PRINT], [hunk(line, start=start)]).findings for start in (1, 9))
    assert (here.fingerprint, here.code) == (there.fingerprint, "print('[redacted]')")


@pytest.mark.parametrize(
    ("path", "context"),
    [("a.py", ["     rc = 0", " except Exception as e:", "     log(e)"]), ("bin/run", [])],
)
def test_a_match_that_a_hunk_cannot_place_is_never_a_silent_pass(path, context):
    assert check([UTCNOW], [hunk(*context, "+datetime.utcnow()", path=path, start=40)]).unchecked
