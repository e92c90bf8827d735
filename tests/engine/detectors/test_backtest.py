from okl.engine.detectors.backtest import Survey, judge
from okl.engine.detectors.values import MatchCount, Sample
from okl.engine.gate.values import Detector

PRINT = Detector(kind="ast", language="python", pattern="print($$$)", lesson_id="L-1")
CLEAN = "total = add(1, 2)  # print(total)\n" * 100


def files(clean, printing, ending="py"):
    texts = [CLEAN] * clean + [CLEAN + "print(total)\n"] * printing
    return [Sample(f"src/f{n}.{ending}", text) for n, text in enumerate(texts)]


def pulls(clean, printing):
    return [Sample(file.path, file.text, pr=n) for n, file in enumerate(files(clean, printing), 1)]


def outcome(merged=(), branch=None, origin="edit", objected=1, own=frozenset()):
    on_branch = None if branch is None else Survey([PRINT], branch).tally(0)
    return judge(Survey([PRINT], merged).tally(0, own), on_branch, origin, objected).outcome


def test_a_pattern_that_accepted_code_is_full_of_fails():
    assert outcome(branch=files(20, 5), origin="words", objected=5) == "failed"
    assert outcome(pulls(20, 5), files(20, 0)) == "failed"
    assert outcome(pulls(20, 0), files(20, 1)) == "passed"


def test_too_little_evidence_is_not_a_pass():
    assert outcome() == "inconclusive"
    assert outcome(pulls(5, 0)) == "inconclusive"
    assert outcome(branch=files(1, 0)) == "inconclusive"
    assert outcome(branch=files(1, 1)) == "inconclusive"
    assert outcome(branch=files(50, 0, ending="js")) == "inconclusive"
    assert outcome(pulls(25, 0)) == "passed"


def test_a_well_supported_pattern_is_allowed_a_few_old_instances():
    assert outcome(branch=files(100, 2)) == "failed"
    assert outcome(branch=files(100, 2), origin="words") == "passed"
    assert outcome(branch=files(100, 4), origin="words", objected=9) == "failed"


def test_the_lessons_own_pull_requests_and_waived_lines_do_not_count_against_it():
    assert outcome(pulls(25, 3), own=frozenset({26, 27, 28})) == "passed"
    waived = Sample("a.py", "print(1)  # okl: ignore L-1 a command's output\n")
    assert Survey([PRINT], [waived]).tally(0) == MatchCount(lines=1, places=1)
