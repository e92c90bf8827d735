"""A throwaway service on which made-up deliveries are played, and the means to narrate them."""

from textwrap import indent

from sqlalchemy import select

from okl.cli.demo.deliveries import Json, timeline
from okl.cli.output import say
from okl.platform.jobs.worker import Worker, sweep
from okl.platform.service import Service
from okl.records.access.tokens import ADMIN
from okl.records.inbox.receive import receive
from okl.records.lessons.tables import Lesson, Source
from okl.serve.briefing.serving import Request, brief

REPO = "acme/shop"


class Stage:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._step = 0
        service.clock = lambda: timeline.now

    def play(self, *deliveries: Json) -> None:
        with self.service.write() as db:
            for each in deliveries:
                receive(db, each["event"], each["delivery"], each["payload"], live=True)
        Worker(self.service).drain_all()

    def wait(self, seconds: float) -> None:
        timeline.now += seconds
        sweep(self.service)
        Worker(self.service).drain_all()

    def heading(self, text: str) -> None:
        self._step += 1
        say(f"\n{self._step}. {text}", "bold")

    def tell(self, text: str, style: str = "") -> None:
        say(indent(text, "   "), style)

    def quote(self, delivery: Json) -> None:
        comment, number = delivery["payload"]["comment"], delivery["payload"]["pull_request"]["number"]
        self.tell(f"{comment['user']['login']} on #{number}: {comment['body']}", "cyan")

    def show_lesson_from(self, pr: int) -> None:
        with self.service.read() as db:
            taught = select(Lesson).join(Source, Source.lesson_id == Lesson.id).where(Source.pr == pr)
            for lesson in db.scalars(taught.distinct()):
                self.tell(f"{lesson.label}  {lesson.title}\nIt is {lesson.state}. {lesson.reason}", "green")

    def show_briefing(self, task: str) -> None:
        self.tell(f'$ okl brief --task "{task}"', "dim")
        briefing = brief(self.service, ADMIN, Request(repo=REPO, task=task))
        self.tell(briefing.markdown.strip() or "Nothing applies.")
