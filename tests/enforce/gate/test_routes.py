DETECTOR = {"kind": "ast", "language": "python", "pattern": "datetime.utcnow()", "level": "block"}
DIFF = "--- a/a.py\n+++ b/a.py\n@@ -1,1 +1,2 @@\n x = 1\n+y = datetime.utcnow()\n"


def gate(okl, diff=DIFF, **fields):
    return okl.post("/gate", {"repo": "acme/shop", "diff": diff, **fields})


def test_a_diff_is_judged_with_its_whole_file_where_given(okl_on_both):
    lesson = okl_on_both.record("Use aware datetimes", detector=DETECTOR)
    report = gate(okl_on_both)
    found = [
        (finding["lesson_id"], finding["path"], finding["line"], finding["level"])
        for finding in report["findings"]
    ]
    assert (report["verdict"], found) == ("block", [(lesson, "a.py", 2, "block")])
    lower = DIFF.replace("-1,1 +1,2", "-2,1 +2,2")
    report = gate(okl_on_both, lower)
    assert (report["verdict"], report["findings"], len(report["unchecked"])) == ("warn", [], 1)
    report = gate(okl_on_both, lower, files={"a.py": '"""\nx = 1\ny = datetime.utcnow()\n"""\n'})
    assert (report["verdict"], report["findings"]) == ("pass", [])


def test_a_disabled_lesson_stops_blocking_and_changes_the_rules(okl):
    lesson = okl.record("Use aware datetimes", detector=DETECTOR)
    first = okl.request("GET", "/gate/rules", repo="acme/shop")
    known = {"Authorization": first.request.headers["authorization"], "If-None-Match": first.headers["etag"]}
    assert okl.http.get(first.url, headers=known).status_code == 304
    okl.post(f"/lessons/{lesson}/disable")
    assert okl.http.get(first.url, headers=known).json()["detectors"] == []
    assert gate(okl)["verdict"] == "pass"


def test_what_could_not_be_checked_is_said(okl):
    okl.record("Use aware datetimes", detector=DETECTOR)
    okl.record("Elsewhere", repo="acme/other")
    stranger = okl.token("maintainer", "acme/other")
    assert okl.request("POST", "/gate", {"repo": "acme/shop", "diff": "hello"}).status_code == 400
    unknown = gate(okl, repo="acme/typo")
    assert unknown["verdict"] == "warn" and "not heard of acme/typo" in unknown["unchecked"][0]["reason"]
    assert okl.request("POST", "/gate", {"repo": "acme/shop", "diff": DIFF}, stranger).status_code == 403
    assert okl.request("GET", "/gate/rules", token=stranger, repo="acme/shop").status_code == 403


def test_a_lesson_without_a_detector_is_advice_that_never_blocks(okl):
    example = {"path": "b.py", "before": "y = datetime.utcnow()", "after": "y = datetime.now(UTC)"}
    lesson = okl.record("Never call `datetime.utcnow()`", example=example)
    okl.record("Name the logo's colours in the style sheet")
    okl.call("DELETE", f"/lessons/{lesson}/detector")
    report = gate(okl)
    assert (report["verdict"], [advice["lesson_id"] for advice in report["advice"]]) == ("pass", [lesson])
    okl.call("PUT", f"/lessons/{lesson}/detector", DETECTOR)
    assert gate(okl)["advice"] == []


def test_a_connected_server_fetches_the_file_that_a_hunk_leaves_in_doubt(connected):
    connected.okl.record("Use aware datetimes", detector=DETECTOR)
    connected.repo.push({"a.py": "w = 0\nx = 1\n", "b.py": '"""\nx = 1\n"""\n', "c.py": "w = 0\nother = 1\n"})
    lower = DIFF.replace("-1,1 +1,2", "-2,1 +2,2")
    report = gate(connected.okl, "".join(lower.replace("a.py", name) for name in ("a.py", "b.py", "c.py")))
    assert [(found["path"], found["line"]) for found in report["findings"]] == [("a.py", 3)]
    assert [gap["path"] for gap in report["unchecked"]] == ["c.py"]
