import pytest
from hypothesis import given
from hypothesis import strategies as st

from okl.engine.commands.parser import Command, split_commands


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("/okl help", [Command("help")]),
        ("/okl", [Command("help")]),
        ("Thanks!\r\n /OKL Forget l-42: too old\r\nBye", [Command("forget", "L-42", "too old")]),
        ("/okl forget 2 of us disagree", [Command("forget", None, "2 of us disagree")]),
        (
            "/okl remember One\n\n```py\nx\n```\n/okl why",
            [Command("remember", None, "One\n\n```py\nx\n```"), Command("why")],
        ),
        ("/okl remember This <!-- not this -->", [Command("remember", None, "This")]),
        ("@acme-okl[bot], approve `L-7`", [Command("approve", "L-7")]),
        ("@acme-okl aprove", [Command("aprove")]),
    ],
)
def test_commands_are_found(body, expected):
    assert split_commands(body, "acme-okl")[1] == expected


@pytest.mark.parametrize(
    "body",
    [
        "> /okl forget",
        "> a quotation\n/okl forget",
        "`/okl forget`",
        "`a span that runs\n/okl forget\nover lines`",
        "```\n/okl forget\n```",
        "    /okl forget",
        "- /okl forget",
        "<!--\n\n/okl forget\n\n-->",
        "Text <!--\n/okl forget\n-->",
        "<pre>\n/okl forget\n</pre>",
        "<blockquote>\n\n/okl forget\n\n</blockquote>",
        "You could type /okl forget here.",
        "/oklahoma forget",
        "@acme-okl this is wrong",
        "@acme-okl-two forget",
    ],
)
def test_these_hold_no_command(body):
    assert split_commands(body, "acme-okl")[1] == []


def test_the_rest_of_the_comment_is_kept():
    assert split_commands("Use tabs.\n/okl approve\nThanks")[0] == "Use tabs.\nThanks"


lines = st.lists(
    st.sampled_from(["/okl forget", "/okl remember x", "", "text", "> q", "`", "<!--", "-->", "- a", "\r"])
)


@given(lines)
def test_quoting_or_fencing_any_comment_disarms_it(parts):
    body = "\n".join(parts).replace("\r", "\n")
    assert split_commands("> " + body.replace("\n", "\n> "))[1] == []
    assert split_commands(f"~~~~\n{body}\n~~~~")[1] == []


@given(st.text())
def test_any_text_after_a_command_is_taken_as_text(text):
    assert split_commands(f"/okl why \n\n{text}")[1][0].name == "why"
