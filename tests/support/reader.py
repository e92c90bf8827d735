"""A scripted reader. It shows that answers are handled rightly, and says nothing of their quality.

As a command: python reader.py SCRIPT.json [LOG]
"""

import json
import sys
from pathlib import Path


def scripted(script, question):
    """`script` maps words of a comment to the fields of its point, or to "refused". One title is one lesson."""
    data = question["data"]
    if "prompts" in data:
        return _corrections(script, data)
    if "threads" not in data:
        return {"GroupAnswer": {"groups": []}, "TidyAnswer": {"entries": []}}.get(
            question["schema"]["title"], {}
        )
    known = {
        line.partition(": ")[2].removesuffix(" [dropped]"): line.partition(":")[0] for line in data["lessons"]
    }
    answer = {"points": [], "refused": [], "nothing": []}
    for thread in data["threads"]:
        said = "\n".join(text for comment in thread["comments"] for text in comment.values())
        quote = next((words for words in script if words in said), None)
        if quote is None or script[quote] == "refused":
            answer["nothing" if quote is None else "refused"].append(thread["id"])
            continue
        point = {"thread": thread["id"], "quote": quote, **script[quote]}
        point["same_as"] = known.get(point.get("same_as", point["title"]), "")
        point["reverses"] = known.get(point.get("reverses"), "")
        known.setdefault(point["title"], thread["id"])
        answer["points"].append(point)
    return answer


def _corrections(script, data):
    known = {line.partition(": ")[2]: line.partition(":")[0] for line in data["lessons"]}
    found = [
        {"prompt": prompt["id"], "quote": quote, "same_as": known.get(point["title"], ""), **point}
        for prompt in data["prompts"]
        for quote, point in script.items()
        if quote in prompt["person"]
    ]
    return {"corrections": found}


class Reader:
    """Answers over the API, as `okl learn` does."""

    def __init__(self, okl, repo="acme/shop"):
        self.okl, self.repo, self.questions = okl, repo, []

    def take(self):
        self.okl.settle()
        if leased := self.okl.post("/reader/lease", {"repo": self.repo})["leased"]:
            self.lease = leased["lease"]
            self.questions.append(
                leased["question"] | {"data": json.loads(leased["question"]["data"]), "task": leased["task"]}
            )
            return self.questions[-1]
        return None

    def give(self, answer):
        attempt = {"lease": self.lease, "answer": answer if isinstance(answer, str) else json.dumps(answer)}
        return self.okl.post("/reader/answer", {"repo": self.repo, "attempt": attempt})["problem"]

    def read(self, script, group=lambda _: {}, tidy=lambda _: []):
        """`group` and `tidy` get the id of each listed title. `group` returns fields, and `tidy` entries."""
        while question := self.take():
            data = question["data"]
            if question["task"] == "group":
                ids = {
                    line.partition(": ")[2]: line.partition(" ")[0] for line in data["new"] + data["others"]
                }
                assert self.give({"groups": []} | group(ids)) is None
            elif question["task"] == "tidy":
                ids = {each["title"]: each["id"] for each in data["lessons"]}
                assert self.give({"entries": tidy(ids)}) is None
            else:
                assert self.give(scripted(script, question)) is None

    def asked(self, task="read"):
        return [each["data"] for each in self.questions if each["task"] == task]


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    if sys.argv[2:]:
        with Path(sys.argv[2]).open("a") as log:
            log.write(json.dumps(asked) + "\n")
    print(json.dumps(scripted(json.loads(Path(sys.argv[1]).read_text()), asked)))
