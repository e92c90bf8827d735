"""A browser without a browser: cookies, pages and forms, against okl in this process."""

import html
import json
import re

from okl.records.lessons.links import suspect
from okl.records.lessons.sources import source_changed
from okl.records.lessons.tables import Source
from tests.support.deliveries import ADVICE, Pull, merged_advice
from tests.support.harness import TOKEN

SHOP = "/r/acme/shop"
PRINTING = (
    "Our convention is to always use `logger.info()` instead of `print()`, because output is structured."
)


class Surfer:
    """One at a time: they share the test client's cookies."""

    def __init__(self, okl, token=TOKEN):
        self.http, self.csrf = okl.http, ""
        self.http.cookies.clear()
        if token:
            self.do("/sign-in", token=token)
            self.arrive()

    def arrive(self):
        self.csrf = inputs(self.read("/repos"), "csrf")[0]

    def get(self, path, **query):
        return self.http.get(path, params=query or None, follow_redirects=False)

    def read(self, path, **query):
        reply = self.get(path, **query)
        assert reply.status_code == 200, f"{path} answered {reply.status_code}: {words(reply.text)}"
        return reply.text

    def post(self, path, /, files=None, headers=None, **fields):
        headers = {"Accept": "application/json", **(headers or {})}
        return self.http.post(path, data={"csrf": self.csrf, **fields}, files=files, headers=headers)

    def do(self, path, /, **fields):
        reply = self.post(path, **fields)
        assert reply.status_code == 200, f"{path} answered {reply.status_code}: {reply.text}"
        return reply

    def keys(self, queue):
        return inputs(self.read(f"{SHOP}/queue", queue=queue), "key", "checkbox")

    def decide(self, queue, key, verdict, **edit):
        """Returns what the Undo button would send."""
        self.do("/queue/decide", queue=queue, key=key, verdict=verdict, **edit)
        return inputs(self.read(f"{SHOP}/queue"), "receipts")[0]

    def undo(self, receipts):
        self.do("/queue/undo", receipts=receipts)


def inputs(page, name, kind="hidden"):
    return [html.unescape(v) for v in re.findall(f'<input type="{kind}" name="{name}" value="([^"]*)"', page)]


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def charts(page):
    return [json.loads(html.unescape(series)) for series in re.findall(r'data-series="([^"]*)"', page)]


def stranger_says(okl, number, advice=ADVICE, repo="acme/shop", by="visitor"):
    okl.send(*merged_advice(number, advice, repo, by=by, association="CONTRIBUTOR"))


def near_miss(okl, number, advice, repo="acme/shop"):
    """Which comments the chooser is unsure of changes with its weights, so the verdict is set here."""
    pull = Pull(repo, number)
    okl.send(pull.comment(advice), pull.merge())
    with okl.service.write() as db:
        source = db.query(Source).filter_by(pr=number).order_by(Source.id.desc()).first()
        source.chosen = "unsure"
        source_changed(db, source)
        source.lesson_id = None
        return source.id


def suspect_pair(okl, kind, one, other):
    with okl.service.write() as db:
        suspect(db, int(one[2:]), int(other[2:]), kind)
