"""What kind of thing a line of output says. The shapes are conventions that many tools share."""

import re
from enum import Enum
from functools import cache

import re2


class Cue(Enum):
    """A line gets the first cue that fits it."""

    ROUTINE = "routine"
    EXIT = "exit"
    TALLY = "tally"
    UNFORMATTED = "unformatted"
    WARNING = "warning"
    FAILED_TEST = "failed test"
    TEST_FRAME = "test frame"
    LIBRARY_FRAME = "library frame"
    DIAGNOSTIC = "diagnostic"
    COMPARISON = "comparison"
    LOCATION = "location"
    TROUBLE = "trouble"
    DIFF = "diff"
    PLAIN = "plain"


_FILE = r"[\w@+-]\.[A-Za-z]\w{0,9}"
_FRAME = r"^\s*(?:at|File|from|#\d+) .*"
_SHAPES = {
    Cue.ROUTINE: (
        r"^\W*(?:PASS(?:ED)?|ok|OK|RUN|SKIP(?:PED)?|XFAIL|CONT|PAUSE)\b|^\s*(?:[✓✔√]|\[\+\])",
        r"(?:\.\.\. ?(?:ok|OK|Passed|Skipped)|\s(?:PASSED|SKIPPED|XFAIL))\s*(?:\[ *\d+%\]|\(.*\))?$",
        r"^\W*(?:INFO\W+)?(?:Download(?:ing|ed)|Compiling|Installing|Collecting|Fetching|Unpacking) ",
        r"^(?:##\[debug\]|##\[group\]|\[command\]|\++ [a-z_]+ [^=]*$)|^\s*[Cc]hecking |● Console$",
        r"(?i)\bfailures: 0, errors: 0|(?:^|\s)0 (?:failed|failures)\b(?:, 0|[^,]*$)",
    ),
    Cue.EXIT: (
        r"(?i)\bexit(?:ed)? (?:with )?(?:exit )?(?:code|status|value)?:? ?-?[1-9]\d*\W*(?:during \S*)?$",
        r"^\S*make(?:\[\d+\])?: \*\*\* \[|^ninja: build stopped|^Command failed with status|\bELIFECYCLE\b",
        r"^npm (?:ERR!|error)(?:$|  | (?:code|errno|path|command|workspace|location|Lifecycle|A complete) )",
        r"^npm ERR! (?:Test failed|Failed at|This is probably|Linux|Darwin|argv|node|npm|Make sure|If you)",
        r"BUILD FAIL(?:ED|URE)|^\[INFO\] .* FAILURE |^FAIL(?:ED|URES?)?\W*$|^FAIL\t|^FAILURE: Build failed",
        r"^error: (?:[Cc]ould not compile|build failed|test (?:run )?failed|aborting)",
    ),
    Cue.TALLY: (
        r"(?i)(?:^|[\s(])[1-9]\d* (?:\w+ )?(?:failed|failing|failures?|errors?|problems?)(?:$|[ ,.:)])",
        r"(?i)(?:^|[\s(])[1-9]\d* (?:offenses?|issues?|vulnerabilit\w+)\b",
        r"(?i)\b(?:failures|errors|failed|fail)[:=] ?[1-9]\d*(?:$|[ ,)])|^(?:#|\x{2139}) fail +[1-9]",
    ),
    Cue.UNFORMATTED: (
        r"(?i)would (?:be )?reformat|^reformatted |^Diff in |code style issues|incorrectly sorted",
        r"(?i)is not (?:\w+ )?formatted|fmt`?-?ed|should be clang-formatted|format violations",
    ),
    Cue.WARNING: (
        r"(?i)^\W*(?:npm )?warn(?:ing)?\b|\bwarning(?: \w+)?:|\[warn(?:ing)?\]|\d +warning ",
        r"(?i):\d+: \w+warning:|^\W*deprecat|[:=] note: ",
    ),
    Cue.FAILED_TEST: (
        r"^\W*(?:FAIL(?:ED)?|Failed|Failure)[:!]?\]? +\S*[\w/][./:_]\w|^\s*(?:--- FAIL|FAIL|not ok)\b.",
        r"\[ *FAIL(?:ED)? *\]|<<< (?:FAILURE|ERROR)!|\.\.\. ?\**(?:Failed|FAIL)|\*\*\* FAILED \*\*\*",
        r"\S +FAILED(?: +\[ *\d+%\]| \(.*\))?$|\w failed on line \d| FAILED: \S|^\s+Failed \S+ \[",
        r"^\s*(?:[●✕✗✖✘×❌⨯]|\[-\]) +\S|^\s*\d+\) +\S|^Failure:$|^rspec \./",
        r"^_+ [\w\[]\S*(?: [^:]*)? _+$|^ERROR \S+\.py|^---- .* stdout",
    ),
    Cue.TEST_FRAME: (rf"{_FRAME}(?:/test_\w+|[._](?:test|spec)|[a-z]Tests?)\.\w+(?::|\", line )\d",),
    Cue.LIBRARY_FRAME: (
        rf"{_FRAME}(?:(?:site|dist)-packages|node_modules|node:|internal/|/rustc/|<frozen|/lib/python|/usr/lib)",
        r"^\s*at (?:java|jdk|sun|scala|kotlin|org\.(?:junit|gradle|apache\.maven)|System)\.",
        r"/gems/.*:in [`']",
    ),
    Cue.DIAGNOSTIC: (
        r"(?i)(?:^|[\s:\[(])(?:error|fatal|panic)(?:\[[\w-]+\]| [A-Z]+\d+| ?\([\w/-]+\))?[:\]]",
        r"\w(?:Error|Exception|Failure)(?: \[\w+\])?(?::|\)|$)|^E {2,}\S|^Exception in ",
        r"^\s*(?:ERROR|FATAL|Error|error|npm ERR!|npm error|ERR_\w+|[Ee]:) +\S|What went wrong:",
        r"panicked at|Segmentation fault|SIG(?:SEGV|ABRT|KILL)|core dumped|undefined reference|DATA RACE",
        rf"{_FILE}(?::\d+:\d+:? |\(\d+,\d+\): )\S+ \S|^\s*\d+:\d+ +error |^\s*[A-Z]{{1,4}}\d{{3,4}} \S",
        r"(?i)command not found|no such file or directory|permission denied|no space left|out of memory",
        r"CMake Error|No output has been received",
    ),
    Cue.COMPARISON: (
        r"(?i)^\W*(?:expected|received|actual|got|want|left|right|but was)(?:$|[:\t]| +[^= ])",
        r"(?i)^[^|]*\bexpected\b.*\b(?:but|got|to|found)\b",
        r"(?i)\bassert(?:ion)?\w* (?:failed|error)|^\s*(?:expect|assert\w*)\(|^>\s{3,}\S|Failure/Error",
    ),
    Cue.LOCATION: (rf"{_FILE}(?::\d+|\(\d+[,)]|\", line \d+| line \d+)|\bline \d+",),
    Cue.TROUBLE: (
        r"(?i)(?:^|[\s\[(])(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|exception|traceback|abort(?:ed|ing)?"
        r"|crash(?:ed)?|cannot|can't|could ?n[o']t|unable to|denied|refused|forbidden|unauthori[sz]ed|invalid"
        r"|illegal|unexpected|missing|unknown|undefined|unresolved|mismatch|conflicts?|timed? ?out|killed"
        r"|not (?:found|available|allowed|accessible|supported|match|exist|up.to.date)|out.of.(?:date|sync)"
        r"|exceeded|violations?|broken|outdated|stale|differs?|must|needs? to|please run|forg[eo]t)"
        r"(?:$|[\s:.,!\])])",
    ),
    Cue.DIFF: (r"^(?:diff --git |@@ |[-+](?:\s|[A-Za-z\"]))|^\s+(?:modified:|[-+] )",),
}
_CUES = list(_SHAPES)
_LONGEST = 600
_ANNOTATED = "##[error]"
# What build tools put before another program's output: a clock, a Docker stage, a package's name.
_PREFIX = re.compile(
    r"\[?\d\d:\d\d:\d\d[.\d]*\]? |#\d+ \d+\.\d+ |[@\w/.-]{1,60}[: ](?:test|lint|build)[\w:-]{0,20}: "
)


def unwrapped(text: str) -> str:
    text = text.removeprefix(_ANNOTATED)
    prefix = _PREFIX.match(text)
    return text[prefix.end() :] if prefix else text


def cue_of(text: str) -> Cue:
    if len(text) > _LONGEST:
        text = text[: _LONGEST // 2] + text[-_LONGEST // 2 :]
    found = _matcher().Match(unwrapped(text).encode()) or []
    if text.startswith(_ANNOTATED):
        found.append(_CUES.index(Cue.DIAGNOSTIC))
    return _CUES[min(found)] if found else Cue.PLAIN


@cache
def _matcher() -> re2.Set:
    """One automaton tries every shape in a single pass, in linear time."""
    matcher = re2.Set.SearchSet()
    for shapes in _SHAPES.values():
        matcher.Add("|".join(f"(?:{shape})" for shape in shapes))
    matcher.Compile()
    return matcher
