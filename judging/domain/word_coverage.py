"""Where each team's words come from, and how many are still to be transcribed."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q

from challenge.common import registry
from challenge.models import Challenge, Response
from judging.models import Measurement


@dataclass(frozen=True)
class WordCoverage:
    team: str
    total: int  # responses whose words a scorer or the judge can use
    transcribed: int
    supplied: int  # or with no speech to transcribe

    @property
    def ready(self) -> int:
        return self.transcribed + self.supplied


def word_coverage(challenge: Challenge) -> list[WordCoverage]:
    scorers = [name for name in registry.scorers.names() if registry.scorers[name].words != "unused"]
    tasks = [task.key for task in challenge.protocol.tasks if set(task.scorers) & set(scorers)]
    complete = Measurement.objects.filter(response=OuterRef("pk"), current=True, scorer__in=scorers, lacks_words=False)
    rows = (
        Response.objects.filter(team__challenge=challenge, current=True, item__task__in=tasks)
        .order_by("team__name")
        .values_list("team__name")
        .annotate(
            total=Count("id"),
            ready=Count("id", filter=Q(Exists(complete))),
            transcribed=Count("id", filter=Q(Exists(complete.exclude(transcriber="")))),
        )
    )
    return [WordCoverage(team, total, transcribed, ready - transcribed) for team, total, ready, transcribed in rows]
