"""What is found in a repository's files about a lesson."""

import random

import pytest

from okl.engine.checkup.gathering import gather
from okl.engine.checkup.values import Claim
from okl.engine.exchange.managed import BEGIN, END, GENERATED

LUA = "--- @deprecated use vim.fs.root\nfunction M.find_root(path)\nend\n"
USE = "Use `util.find_root` to find the project"


def found(title, files, /, renamed=lambda _: (), **claim):
    contents = [(path, text.encode()) for path, text in files.items()]
    return gather([Claim(id=1, title=title, **claim)], contents, renamed)[0]


@pytest.mark.parametrize(
    ("path", "code", "line"),
    [
        ("lua/util.lua", LUA, 1),
        ("util.py", '@deprecated("no")\n@cache\ndef find_root(path):\n    pass\n', 1),
        ("util.py", 'def find_root(path):\n    warnings.warn("no", DeprecationWarning)\n', 2),
        ("util.ts", "/**\n * @deprecated\n */\nexport const find_root = () => 1\n", 2),
        ("util/root.go", "// Deprecated: use Root.\nfunc (u *Util) find_root() {}\n", 1),
        ("src/util.rs", '#[deprecated(note = "no")]\npub fn find_root() {}\n', 1),
        ("Util.java", "@Deprecated\npublic static Path find_root(Path from) {\n", 1),
    ],
)
def test_a_recommended_name_that_is_marked_deprecated_is_caught(path, code, line):
    mark = found(USE, {path: code}).deprecated
    assert (mark.file, mark.line, mark.text) == (path, line, code.split("\n")[line - 1].strip())


@pytest.mark.parametrize(
    ("title", "files"),
    [
        ("Use `vim.fs.root` instead of `util.find_root`", {"util.lua": LUA}),
        ("Don't use `util.find_root`", {"util.lua": LUA}),
        ("Prefer `root` over `util.find_root`", {"util.lua": LUA}),
        ("Use `vim.fs.find_root`", {"util.lua": LUA}),
        (USE, {"util.lua": LUA, "new/util.lua": "function M.find_root() end"}),
        (USE, {"util.lua": "--- @deprecated\nfunction M.old() end\nfunction M.find_root() end"}),
        (USE, {"util.py": "def find_root(a):\n    if a:\n        warn('a', DeprecationWarning)"}),
        (USE, {"vendor/util.lua": LUA}),
    ],
)
def test_a_mark_on_something_else_or_on_what_is_warned_against_outdates_nothing(title, files):
    assert found(title, files).deprecated is None


def test_what_okl_wrote_and_what_is_hidden_is_no_documentation():
    rule = "Compute nothing while a module loads"
    files = {
        "AGENTS.md": f"{BEGIN}\n- {rule}\n{END}\n",
        ".claude/rules/okl.md": f"{GENERATED}\n{rule}\n",
        ".okl/contributing.md": rule,
        "CONTRIBUTING.md": f"<!--\n\n{rule}\n-->\n\nModules compute nothing as they load.\n",
    }
    assert [(each.file, each.line) for each in found(rule, files).excerpts] == [("CONTRIBUTING.md", 6)]


def test_secrets_are_redacted():
    token = "ghp_" + "a1B2" * 9
    [use] = found("Call `log_in` first", {"a.py": f'log_in("{token}")'}).excerpts
    assert "log_in" in use.lines[0] and token not in use.lines[0]


def test_the_digest_changes_with_the_evidence_and_not_with_its_place():
    files = {"util.lua": LUA, "a.lua": "util.find_root()"}
    shifted = {"util.lua": "\n\n" + LUA, "b.lua": "x = util.find_root(1)"}
    mended = files | {"util.lua": LUA.partition("\n")[2]}
    assert found(USE, files).digest == found(USE, shifted).digest != found(USE, mended).digest


def test_a_scope_follows_a_rename_and_then_a_copy_whose_original_is_deprecated():
    names = ["a.lua", "b.lua", "c.lua"]
    live = {f"{folder}/{name}": "return {}" for folder in ("src/configs", "lsp") for name in names}
    left = live | {f"src/configs/{name}": "-- This config is DEPRECATED." for name in names}

    def moves(files, path, title="Sort the keys", renamed=lambda _: ["src/configs"]):
        raised_on = tuple(f"src/servers/{name}" for name in names)
        return found(title, files, renamed, paths=(path,), files=raised_on).moves

    assert moves(left, "src/servers/") == {"src/servers": ["src/configs", "lsp"]}
    assert moves(live, "src/servers/") == {"src/servers": ["src/configs"]}
    assert moves(left, "src/") == {"src": ["lsp"]}
    assert moves(left, "src/configs/a.lua") == {"src/configs/a.lua": ["lsp/a.lua"]}
    assert moves(left, "src/servers/", renamed=lambda _: ()) == {"src/servers": ["lsp", "src/configs"]}
    assert moves(live, "src/configs/") == moves(left, "src/configs/", "Leave `src/configs/` alone") == {}


def test_every_excerpt_is_where_it_says():
    pieces = [
        "@deprecated",
        "def find_root(a):",
        "",
        "\r",
        "<!--",
        "-->",
        "find_root project",
        "\x0c",
        "é",
        "# x",
    ]
    for seed in range(100):
        pick = random.Random(seed)
        files = {
            name: "\n".join(pick.choices(pieces, k=20)) for name in ("util.py", "CONTRIBUTING.md", "lint.sh")
        }
        for each in found(USE, files).excerpts:
            actual = files[each.file].split("\n")[each.line - 1 :]
            assert all(shown.strip() in line for shown, line in zip(each.lines, actual, strict=False)), seed
