from okl.base.diff import FileDiff, Hunk
from okl.engine.detectors.backtest import judge
from okl.engine.detectors.history import AcceptedChange, Trial, replay
from okl.engine.detectors.values import Backtest
from okl.engine.gate.values import Detector

PRINT = Detector(kind="ast", language="python", pattern="print($$$)", lesson_id="L-1")
CLEAN = ["+total = add(1, 2)  # print(total)"] * 25
BEFORE, RULE, AFTER = 1, 2, 3


def changes(clean, printing, at=AFTER, path="a.py", line="+print(total)"):
    texts = [CLEAN] * clean + [[*CLEAN, line]] * printing
    return [
        AcceptedChange(at, [FileDiff(path, [Hunk(0, 1, "", lines)], "added")], {}, pr=1000 * at + number)
        for number, lines in enumerate(texts)
    ]


def outcome(history, origin="edit", objected=1, own=(), confirmed=False):
    (counts,) = replay([Trial(PRINT, RULE, own)], history)
    backtest = Backtest(merged=counts.since, earlier=counts.earlier, commit="c", confirmed=confirmed)
    return judge(backtest, "ast", origin, objected).outcome


def test_only_what_was_merged_since_the_rule_counts_against_a_pattern():
    assert outcome(changes(20, 5), "words", 5) == "failed"
    assert outcome(changes(20, 1) + changes(0, 20, BEFORE)) == "passed"
    assert outcome(changes(2, 0) + changes(0, 20, BEFORE)) == "inconclusive"
    assert outcome(changes(2, 0) + changes(20, 0, BEFORE)) == "passed"


def test_too_little_evidence_is_not_a_pass():
    assert outcome([]) == outcome(changes(5, 0)) == outcome(changes(50, 0, path="a.js")) == "inconclusive"


def test_support_allows_a_few_findings_and_the_readers_word_allows_more():
    assert outcome(changes(100, 2)) == "failed"
    assert outcome(changes(100, 2), "words") == "passed"
    assert outcome(changes(20, 5), "model", confirmed=True) == "passed"
    assert outcome(changes(20, 10), "model", confirmed=True) == "failed"


def test_the_lessons_own_pull_requests_and_waived_lines_do_not_count_against_it():
    assert outcome(changes(20, 3), own=(3020, 3021, 3022)) == "passed"
    assert outcome(changes(20, 3, line="+print(1)  # okl: ignore L-1 a command's output")) == "passed"
