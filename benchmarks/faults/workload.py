"""A simulated challenge with every kind of work in it. Django must be set up."""

from pathlib import Path

from django.db import connection

from annotation.domain.studies import official_study
from annotation.domain.trials.plans import Design, create_comparison
from authoring.domain.actors import add_actor, give_link, record_consent
from authoring.domain.casting import cast_scripts
from benchmarks.faults.people import HttpActor
from benchmarks.harness.stand_in_chat import StandInChat
from benchmarks.installation import wait_for
from benchmarks.raters import HttpRater, open_to_panel
from challenge.domain.imports import Source, queue_submission
from challenge.domain.teams import add_team
from challenge.jobs.runs import start_run
from challenge.models import Job
from driving.domain.drives import start_drive
from driving.domain.systems import save_system
from driving.models import Drive, LiveSystem
from humdial.demo.challenges import import_corpus

RATERS, ACTORS = 20, 4
PATIENCE_SECONDS = 300
_RULES = {"refuse_hasty_ratings": False, "gold_percent": 0, "trap_percent": 0, "repeat_percent": 0}


class Workload:
    def __init__(self, corpus: Path, count: int) -> None:
        self.corpus, self.count = corpus, count
        self.challenge = import_corpus("Faults", "humdial-track1", corpus / "main")
        self.study = official_study(self.challenge)
        design = Design("preference", list(self.challenge.teams.all()[:3]), ["overall"], items=2 * count)
        self.comparison = create_comparison(self.challenge, design)

    def begin(self, server: str, system: StandInChat, repeat_rate: float) -> None:
        """Each rater has the study open in one tab, and the side-by-side test in another."""
        open_to_panel(self.comparison, 0, **_RULES)
        links = open_to_panel(self.study, RATERS, **_RULES)
        self.raters = [
            HttpRater(server, link, PATIENCE_SECONDS, repeat_rate, study=study.pk)
            for study in (self.study, self.comparison)
            for link in links
        ]
        self.actors = [HttpActor(server, link, PATIENCE_SECONDS, repeat_rate) for link in self._cast_actors()]
        people: list[HttpRater | HttpActor] = [*self.raters, *self.actors]
        for person in people:
            person.sign_in()
        start_run(self.challenge)
        live = LiveSystem(name="Stand-in", kind="chat", url=system.url, model=system.model, concurrency=2)
        save_system(live, keys={})
        self.drive = start_drive(live, add_team(self.challenge, "Driven"))

    def _cast_actors(self) -> list[str]:
        actors = [add_actor(self.challenge, f"Simulated actor {n}", "en", "test", by=None) for n in range(ACTORS)]
        for item in range(ACTORS * self.count // 2):
            script = self.challenge.scripts.create(item=str(item), language="en", task="task1", status="approved")
            for number in (1, 2, 3):
                script.lines.create(number=number, text=f"Simulated line {number} of {item}.", emotion="sad")
        cast_scripts(self.challenge, by=None)
        for actor in actors:
            record_consent(actor, "Simulated consent")
        return [give_link(actor, by=None) for actor in actors]

    def import_late_team(self) -> None:
        connection.close()  # The database may have been restarted since.
        team = add_team(self.challenge, "Aurora again", "eliminated")
        queue_submission(team, Source(self.corpus / "late" / "submissions" / "Aurora.zip"))

    def wait_for_drive(self, *, to_end: bool = False) -> bool:
        """Waits for its next take, or for its last. Returns whether it is still under way."""
        connection.close()
        under_way = Drive.objects.filter(pk=self.drive.pk, state=Drive.State.RUNNING, submission=None)
        self.drive.refresh_from_db()
        unchanged = under_way if to_end else under_way.filter(done__lte=self.drive.done)
        wait_for(lambda: not unchanged.exists(), PATIENCE_SECONDS, "the drive")
        return under_way.exists()

    def finish_jobs(self) -> None:
        def idle() -> bool:
            running = self.challenge.runs.filter(state="running").exists()
            return not running and not Job.objects.filter(state__in=Job.UNFINISHED).exists()

        connection.close()
        wait_for(idle, PATIENCE_SECONDS, "all jobs to end")
        start_run(self.challenge)  # for the teams that came midway
        wait_for(idle, PATIENCE_SECONDS, "all jobs to end")
