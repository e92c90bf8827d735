import os
import subprocess
import sys


def test_what_the_terminal_cannot_show_is_escaped(tmp_path):
    (log := tmp_path / "job.log").write_text(
        "PASS a → b\n", encoding="utf-8"
    )  # no cause, so no server is asked
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "OKL_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-m", "okl", "explain", log],
        env=env | {"PYTHONIOENCODING": "cp1252"},
        cwd=tmp_path,
        capture_output=True,
        check=True,
    )
    assert b"PASS a \\u2192 b" in done.stdout
