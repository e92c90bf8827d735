"""A scripted reviewer: it reports each added line that has `eval(` under the first rule.

As a command: python reviewer.py LOG
"""

import json
import re
import shlex
import sys
from pathlib import Path


def command(log):
    log.touch()
    return shlex.join([sys.executable, __file__, str(log)])


if __name__ == "__main__":
    data = json.load(sys.stdin)["data"]
    with Path(sys.argv[1]).open("a") as log:
        log.write(json.dumps(data) + "\n")
    places = [
        {"file": file["id"], "line": int(found[1]), "quote": "eval(", "fix": "Parse it."}
        for file in data.get("files", ())
        for line in file["lines"]
        if (found := re.match(r"\+(\d+): .*eval\(", line))
    ]
    print(json.dumps({"rules": [{"rule": "R1", "places": places}]}))
