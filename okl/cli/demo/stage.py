"""A throwaway service on which made-up deliveries are played, and the means to narrate them."""

from io import BytesIO
from textwrap import indent

from sqlalchemy import select

from okl.admin.rulebook.exporting import export_rulebook
from okl.cli.demo.deliveries import Json, PullStory, timeline
from okl.cli.output import say
from okl.engine.ci.explain import explain
from okl.engine.ci.fixes import CiFix
from okl.engine.rulebook.values import Files
from okl.learn.ci.fetching import note_fix
from okl.learn.ci.sending import Sent, note_sent
from okl.learn.ci.tables import CiFailure
from okl.platform.jobs.worker import Worker, sweep
from okl.platform.service import Service
from okl.records.inbox.receive import receive
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo
from okl.serve.lessons.rulebook import rulebook_of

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

    def finish_ci_job(self, pull: PullStory, job: str, *, passed: bool, log: str = "") -> None:
        sent = Sent(sha=pull.pull["head"]["sha"], job=job, passed=passed, pr=pull.pull["number"])
        with self.service.write() as db:
            note_sent(db, db.scalars(select(Repo)).one(), sent, explain(BytesIO(log.encode())))
        Worker(self.service).drain_all()

    def supply_ci_fix(self, fix: CiFix) -> None:
        """A connected okl gets this by asking GitHub to compare the two commits."""
        with self.service.write() as db:
            note_fix(db, db.scalars(select(CiFailure)).one(), fix)
        Worker(self.service).drain_all()

    def export(self) -> Files:
        with self.service.write() as db:
            return export_rulebook(db, db.scalars(select(Repo)).one(), None).files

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
                self.tell(f"okl: {lesson.label}  {lesson.title}\n     {lesson.reason}", "green")

    def show_rulebook(self, most: int) -> None:
        with self.service.read() as db:
            rules = rulebook_of(db, db.scalars(select(Repo.id)).one())
        self.tell("PRs  Id    Rule", "bold")
        for rule in rules[:most]:
            self.tell(f"{rule.seen:<4} {rule.id:<5} {rule.title}")
        self.tell(f"and {len(rules) - most} more", "dim")
