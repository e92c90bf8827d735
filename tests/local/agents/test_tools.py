import os

import anyio
import pytest
from mcp import Client, StdioServerParameters

from okl.cli.demo.deliveries import PullStory
from okl.local.agents.tools import build_server
from tests.support.checkout import MISTAKE
from tests.support.servers import free_port

RULE = "Keep prices in `Cents`, never in floats"


@pytest.fixture
def call(wired):
    """Calls a tool through the SDK's client."""
    server = build_server(str(wired.path))

    def run(tool, fails=False, **arguments):
        async def ask():
            async with Client(server) as client:
                return await client.call_tool(tool, arguments)

        result = anyio.run(ask)
        assert result.is_error == fails, result.content
        return result.content[0].text

    return run


def test_okl_mcp_serves_its_tools_over_standard_input_and_output(wired):
    async def talk():
        server = StdioServerParameters(
            command="okl", args=["mcp", "--folder", str(wired.path)], env=dict(os.environ)
        )
        async with Client(server) as client:
            return (await client.list_tools()).tools, await client.call_tool(
                "show", {"lesson_id": wired.lesson}
            )

    tools, shown = anyio.run(talk)
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {
        "brief",
        "search",
        "show",
        "gate",
    }
    assert {tool.name for tool in tools[4:]} == {"record", "update", "retire", "report_outcome"}
    assert "datetime.now(UTC)" in shown.content[0].text


def test_reading_tools(wired, call, monkeypatch):
    monkeypatch.setenv("OKL_TOKEN", wired.server.token("agent", wired.repo))
    assert wired.lesson in call("brief", task="use aware datetimes in the export")
    assert call("brief", task="thanks, that looks good") == "No lesson applies."
    assert wired.lesson in call("search", query="aware datetimes")
    assert "passed" in call("gate")
    wired.write("new.py", MISTAKE)
    assert f"new.py:1: block: {wired.lesson}" in call("gate")
    assert "helped" in call("report_outcome", lesson_id=wired.lesson, outcome="helped")


def test_even_an_admins_token_only_proposes(wired, call):
    wired.git("switch", "-c", "prices")
    assert "prices merges" in call(
        "record", title=RULE, example_path=str(wired.path / "old.py"), before="1.5"
    )
    call("update", lesson_id=wired.lesson, reason="Clearer.", title="Datetimes carry a zone")
    call("retire", lesson_id=wired.lesson, kind="obsolete", reason="We have a clock helper.")
    call("report_outcome", lesson_id=wired.lesson, outcome="wrong")
    old, new = wired.server.lessons(wired.repo)
    assert (old["state"], old["title"]) == ("active", "Use aware datetimes")
    assert "objection" not in [signal["kind"] for signal in wired.server.show(old["id"])["signals"]]
    assert (new["state"], new["example"]["path"]) == ("quarantined", "old.py")

    listed = wired.okl("proposals").stdout
    assert RULE in listed and "+ title: Datetimes carry a zone" in listed and "3 proposals" in listed
    assert "Cents" not in call("brief", task=RULE) + call("show", lesson_id=new["id"]) + call(
        "search", query=RULE
    )
    assert wired.okl("proposals", "accept", new["id"]).returncode == 0
    assert "Cents" in call("brief", task=RULE) and "Cents" in call("show", lesson_id=new["id"])
    wired.git("switch", "main")
    assert "Cents" not in call("brief", task=RULE) + call("show", lesson_id=new["id"])


def test_a_strangers_words_never_reach_the_agent(wired, call):
    story = PullStory(wired.repo, 1)
    advice = "We never use `float` for prices in this codebase. Always use `Cents` instead."
    wired.server.send(story.comment(advice, by="stranger", association="NONE"), story.merge())
    lesson = wired.server.lessons(wired.repo)[-1]
    assert "Cents" in lesson["title"] + lesson["body"]
    assert "Cents" not in call("show", lesson_id=lesson["id"]) + call("search", query=advice)


def test_failures_name_their_cause(call, monkeypatch):
    assert "no lesson L-999999" in call("show", fails=True, lesson_id="L-999999")
    assert "example_path" in call("record", fails=True, title=RULE, before="1.5")
    monkeypatch.setenv("OKL_URL", f"http://127.0.0.1:{free_port()}")
    assert "cannot be reached" in call("brief", fails=True, task="anything")
