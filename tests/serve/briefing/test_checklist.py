from tests.engine.briefing.lessons import CLOCK, CLOCK_TASK

REQUEST = {"repo": "acme/shop", "task": CLOCK_TASK, "checklist": True}


def test_the_model_reorders_and_drops_lessons_but_adds_none(okl, model):
    first, _, third = (okl.record(**CLOCK) for _ in range(3))
    steps = [
        (third, "The stamp is aware."),
        ("L-99", "Made up."),
        (first, "No utcnow\nis left."),
        (third, "Again."),
    ]
    model.answer = {"steps": [{"lesson_id": lesson, "check": check} for lesson, check in steps]}
    reply = okl.post("/brief", REQUEST)
    assert [lesson["id"] for lesson in reply["lessons"]] == [third, first]
    assert reply["markdown"].endswith(
        f"- [ ] The stamp is aware. ({third})\n- [ ] No utcnow is left. ({first})"
    )


def test_without_a_model_the_briefing_comes_with_a_notice(okl):
    lesson = okl.record(**CLOCK)
    reply = okl.post("/brief", REQUEST)
    assert [each["id"] for each in reply["lessons"]] == [lesson]
    assert "There is no checklist" in reply["notices"][0]


def test_no_part_of_a_secret_reaches_the_model_wherever_the_task_is_cut(okl, model):
    okl.record(**CLOCK)
    model.answer, secret = {"steps": []}, "ghp_" + "aB3dE6gH9j" * 4
    okl.post("/brief", REQUEST | {"task": f"{CLOCK_TASK} {secret}".ljust(11_980) + secret})
    assert model.requests and secret[:10] not in str(model.requests)
