import threading

from sqlalchemy import event

from app import health


def test_a_frozen_database_gives_503_and_holds_one_thread(okl, monkeypatch):
    thawed, asked = threading.Event(), []

    @event.listens_for(okl.service.engine, "before_cursor_execute")
    def freeze(*_):
        asked.append(1)
        thawed.wait()

    with monkeypatch.context() as patch:
        patch.setattr(health, "PATIENCE_SECONDS", 0.05)
        replies = [okl.http.get("/healthz") for _ in range(3)]
    thawed.set()
    okl.http.app.state.probe.result()
    assert [reply.status_code for reply in replies] == [503] * 3
    assert "has not answered" in replies[0].text
    assert len(asked) == 1
    assert okl.http.get("/healthz").status_code == 200
