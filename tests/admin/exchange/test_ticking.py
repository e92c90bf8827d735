"""Rows of the preview are ticked and unticked."""

import os
import pty
import re
import subprocess

from tests.app.dashboard.surfer import SHOP, Surfer
from tests.support.harness import OKL

RULES = "- Use tabs.\n- Sort the imports.\n\nPrices are cents.\n"


def titles(okl):
    return [each["title"] for each in okl.lessons()]


def test_in_the_terminal_and_the_choice_is_remembered(server, tmp_path):
    (tmp_path / "AGENTS.md").write_text(RULES)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2-3\ny\n")
    command = [OKL, "import", "AGENTS.md", "--with", "none"]
    subprocess.run(command, cwd=tmp_path, env=server.client_env(), stdin=terminal, timeout=60, check=True)
    os.close(terminal)
    os.close(keyboard)
    assert titles(server) == ["Use tabs", "Prices are cents"]
    assert "0 new, 2 already known, 1 left out" in server.cli(*command[1:], "--yes", cwd=tmp_path).stdout


def test_in_the_dashboard(okl):
    okl.token("reader", "acme/shop")
    surfer = Surfer(okl)

    def send(text, *ticked):
        files = {"files": ("AGENTS.md", text.encode())}
        page = surfer.do(f"{SHOP}/import", files=files).text
        keys = {
            title: key for key, title in re.findall(r'name="tick" value="(\w+)" aria-label="(.*?)"', page)
        }
        offered = re.search(r'name="ticked" value="(.*?)"', page)[1]
        surfer.do(
            f"{SHOP}/import", files=files, apply="true", ticked=offered, tick=[keys[each] for each in ticked]
        )

    send(RULES, "Use tabs", "Prices are cents")
    assert titles(okl) == ["Use tabs", "Prices are cents"]
    send("- Close every cursor.\n", "Use tabs")
    assert okl.states() == ["retired", "active"]
