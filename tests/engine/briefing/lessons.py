"""Made-up lessons, and short ways to ask about them."""

from okl.engine.briefing.compose import choose
from okl.engine.briefing.features import features_of
from okl.engine.briefing.index import Index
from okl.engine.briefing.layout import briefing_of
from okl.engine.briefing.model import load_model
from okl.engine.briefing.question import read_query
from okl.engine.briefing.values import Entry, Query
from okl.engine.lessons.values import Example

SHELL_TASK = "call os.system to run the backup script"
CLOCK = {
    "title": "Use aware datetimes",
    "body": "`datetime.utcnow()` returns a naive datetime. We use `datetime.now(UTC)`.",
}
CLOCK_TASK = "stamp each invoice with datetime.utcnow"
LESSONS = [
    CLOCK,
    {
        "title": "Pass SQL values as parameters",
        "body": "Formatting values into a query allows SQL injection.",
        "example": Example("shop/db/orders.py", 'cursor.execute(f"SELECT * FROM orders WHERE id = {key}")'),
    },
    {
        "title": "Give every HTTP request a timeout",
        "body": "Without a timeout, `requests.get` can hang for ever.",
        "example": Example("shop/clients/rates.py", "reply = requests.get(url)"),
    },
    {
        "title": "Unlock a mutex with defer",
        "body": "An early return otherwise leaves the lock held.",
        "example": Example("cache/store.go", "s.mutex.Lock()\nvalue := s.items[key]\ns.mutex.Unlock()"),
    },
    {
        "title": "Tests wait for a condition and never sleep",
        "body": "A fixed sleep makes a test slow and flaky.",
        "example": Example("tests/test_worker.py", "time.sleep(2)\nassert worker.done"),
    },
]


def held(number, state="active", **fields):
    entry = Entry(id=f"L-{number}", number=number, state=state, **fields)
    return entry, features_of(entry.title, entry.body, [entry.example] if entry.example else [], load_model())


def index_of(lessons=LESSONS):
    index = Index(load_model())
    index.put([held(number, **fields) for number, fields in enumerate(lessons, 1)])
    return index


def ask(index, **query):
    return briefing(index, **query).lessons


def briefing(index, **fields):
    question = read_query(Query(**fields), index.model)
    return briefing_of(choose(index, question), question.query, question.notices, "")


def ids(index, **query):
    return [lesson.id for lesson in ask(index, **query)]


def adding(path, *lines):
    return f"--- a/{path}\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(
        f"+{line}\n" for line in lines
    )


def briefed(okl, repo="acme/shop", **query):
    return [lesson["id"] for lesson in okl.post("/brief", {"repo": repo, **query})["lessons"]]
