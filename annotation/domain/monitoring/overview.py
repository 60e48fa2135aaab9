"""One study at a glance."""

from dataclasses import dataclass

from annotation.domain.monitoring.groups import Group, load_groups
from annotation.domain.monitoring.progress import Coverage, Progress, add_up, measure_progress
from annotation.domain.monitoring.raters import RaterReport, report_raters
from annotation.models import ProblemReport, Study


@dataclass(frozen=True)
class Overview:
    study: Study
    groups: list[Group]
    progress: list[Progress]
    raters: list[RaterReport]
    open_problems: int

    @property
    def coverage(self) -> Coverage:
        return add_up([language.coverage for language in self.progress])


def survey_study(study: Study) -> Overview:
    groups = load_groups(study)
    return Overview(study, groups, measure_progress(study, groups), report_raters(study, groups), count_problems(study))


def count_problems(study: Study) -> int:
    """Clips with a report that waits for a decision."""
    # Reports are few. Told the study, the database would go through all its assignments instead.
    waiting = ProblemReport.objects.filter(state=ProblemReport.State.OPEN)
    return len({clip for of, clip in waiting.values_list("assignment__study", "assignment__clip") if of == study.pk})
