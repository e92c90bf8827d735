"""Some made-up weeks of reviews, so that the rulebook and the dashboard have something to show."""

from itertools import count
from typing import NamedTuple

from okl.base.times import DAY
from okl.cli.demo.deliveries import PullStory, timeline
from okl.cli.demo.stage import REPO, Stage


class DemoPoint(NamedTuple):
    words: str
    path: str
    before: str
    after: str
    pulls: int = 1
    association: str = "MEMBER"
    merges: bool = True


_POINTS = [
    DemoPoint(
        "Always use `Decimal` instead of `float` for prices, because floats lose cents.",
        "shop/cart.py", "total = float(row.price)", "total = Decimal(row.price)", pulls=5,
    ),
    DemoPoint(
        "Always pass `timeout=` to `requests.get()`, otherwise a slow supplier hangs the worker.",
        "shop/suppliers.py", "reply = requests.get(url)", "reply = requests.get(url, timeout=10)", pulls=4,
    ),
    DemoPoint(
        "We use `log.info()` instead of `print()` everywhere, so that output reaches the log service.",
        "shop/orders.py", 'print("order placed")', 'log.info("order placed")', pulls=3,
    ),
    DemoPoint(
        "Our convention is to use `make_customer()` in tests instead of building `Customer()` by hand.",
        "tests/test_orders.py", 'customer = Customer(name="A")', "customer = make_customer()", pulls=2,
    ),
    DemoPoint(
        "Never use `sleep()` in tests, because it makes them flaky. Use `wait_for()` instead.",
        "tests/test_stock.py", "sleep(2)", "wait_for(stock.is_updated)", pulls=2,
    ),
    DemoPoint(
        "Always wrap text that customers see in `gettext()`, or it cannot be translated.",
        "shop/messages.py", 'message = "Sold out"', 'message = gettext("Sold out")',
    ),
    DemoPoint(
        "Prefer `textContent` over `innerHTML`, because product names can contain markup.",
        "web/product.js", "label.innerHTML = product.name", "label.textContent = product.name",
    ),
    DemoPoint(
        "You should always use `select_related()` when a loop reads the customer, to avoid a query per row.",
        "shop/reports.py", "orders = Order.objects.all()", 'orders = Order.objects.select_related("customer")',
        association="CONTRIBUTOR",
    ),
    DemoPoint(
        "Always use `secrets.token_hex()` instead of `random.random()` for voucher codes.",
        "shop/vouchers.py", "code = str(random.random())", "code = secrets.token_hex(8)", merges=False,
    ),
]  # fmt: skip


def play_background(stage: Stage) -> None:
    numbers = count(110)
    for turn in range(max(point.pulls for point in _POINTS)):
        for point in (point for point in _POINTS if point.pulls > turn):
            pull = PullStory(REPO, number := next(numbers), f"author-{'abc'[number % 3]}")
            reviewer = f"reviewer-{'abc'[turn % 3]}" if point.association == "MEMBER" else "contributor-a"
            body = f"{point.words}\n\n```suggestion\n{point.after}\n```"
            stage.play(
                pull.comment(body, point.path, f"@@ -0,0 +1 @@\n+{point.before}", reviewer, point.association)
            )
            timeline.now += DAY
            stage.play(*[pull.merge()] * point.merges)
            timeline.now += 1.7 * DAY
    stage.wait(DAY)
