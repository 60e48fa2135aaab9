"""The dashboard's notices about what the organizer should act on, the most pressing first."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.domain.assignment.pool import even_workload, workloads
from annotation.domain.blinding.audio_jobs import clips_in_preparation
from annotation.domain.monitoring.concerns import Concern
from annotation.domain.monitoring.interpretations import EXPLANATIONS
from annotation.domain.monitoring.overview import Overview
from annotation.domain.monitoring.progress import Progress
from annotation.domain.panel.clips import find_stranded, takes_newcomers
from annotation.domain.trials.plans import compared_teams, count_missing_replies, needed_teams, teams_to_compare
from annotation.maths.agreement import Reading
from annotation.models import Rater, Study
from challenge.jobs.workers import served_queues
from challenge.ui.tags.text import language_title, say

MOST_RATERS_LISTED = 8
LAGGING_PERCENT = 25
ABSENT_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class Notice:
    tone: str
    headline: str
    detail: str = ""
    action: str = ""
    url: str = ""
    concerns: list[Concern] = field(default_factory=list)


def find_notices(overview: Overview) -> list[Notice]:
    notices = [*_about_raters(overview), *_about_ratings(overview), *_about_trials(overview.study)]
    if overview.study.state != Study.State.CLOSED:
        for progress in overview.progress:
            notices += _about_progress(overview.study, progress)
        notices += [*_about_audio(overview.study), *_about_absentees(overview), *_about_state(overview)]
    return notices


def _about_raters(overview: Overview) -> Iterator[Notice]:
    study = overview.study
    flagged = sorted((each for each in overview.raters if each.needs_review), key=lambda each: -len(each.concerns))
    for report in flagged[:MOST_RATERS_LISTED]:
        rater = report.rater
        is_paused = rater.state == Rater.State.PAUSED
        headline = _("%(name)s is paused, and their ratings still count") if is_paused else _("Look at %(name)s")
        url = f"{reverse('rater', args=[study.challenge.slug, rater.pk])}?study={study.pk}"
        tone = "warn" if is_paused else "bad"
        yield Notice(tone, headline % {"name": rater.name}, "", _("Review"), url, report.concerns)
    if more := flagged[MOST_RATERS_LISTED:]:
        yield Notice("bad", _("More flagged raters are in the table below: %(count)s") % {"count": len(more)})


def _about_ratings(overview: Overview) -> Iterator[Notice]:
    study = overview.study
    if overview.open_problems:
        yield Notice(
            "warn",
            _("Clips with a reported problem: %(count)s") % {"count": overview.open_problems},
            _("Nobody is given these clips until you decide."),
            _("Listen"),
            _study_url("study-problems", study),
        )
    if stranded := find_stranded(study):
        yield Notice(
            "info" if all(clip.taken for clip in stranded) else "warn",
            _("Requeued clips that nobody is left to rate: %(count)s") % {"count": len(stranded)},
            _("A clip never goes back to its reporter. Invite another rater, or make do with its ratings so far."),
            _("Listen"),
            _study_url("study-problems", study),
        )
    # A flagged rater explains poor agreement well enough, and has a notice already.
    explained = {report.rater.language for report in overview.raters if report.needs_review}
    for group in [] if study.is_side_by_side else overview.groups:
        if group.brief_agreement.reading == Reading.POOR and group.language not in explained:
            names = {"dimension": say(group.dimension.title), "language": language_title(group.language)}
            query = f"?language={group.language}&dimension={group.dimension.key}"
            yield Notice(
                "warn",
                _("Raters disagree on %(dimension)s in %(language)s") % names,
                say(EXPLANATIONS[Reading.POOR]),
                _("See why"),
                _study_url("study-agreement", study) + query,
            )


def _about_trials(study: Study) -> Iterator[Notice]:
    if not study.is_side_by_side:
        return
    new_test = (_("New side-by-side test"), reverse("side-by-side-new", args=[study.challenge.slug]))
    if gone := [team for team in needed_teams(study) if team.is_out]:
        yield Notice(
            "warn",
            _("Teams of this test that withdrew or were disqualified: %(count)s") % {"count": len(gone)},
            _(
                "No trial with such a team counts, and in MUSHRA that is every trial. The answers are kept, and count "
                "again if the team is reinstated. To compare the others without it, make another test."
            ),
            *new_test,
        )
    if missing := count_missing_replies(study):
        yield Notice(
            "info",
            _("Replies that are missing or faulty, and so in no trial: %(count)s") % {"count": sum(missing.values())},
            _("A side-by-side test gives no penalty. A team is compared only on the items that it has answered."),
        )
    if not study.from_protocol:
        return
    if left_out := set(teams_to_compare(study.challenge)) - set(compared_teams(study)):
        yield Notice(
            "warn",
            _("Teams that are not in this test: %(count)s") % {"count": len(left_out)},
            _("A test takes no more teams once it has been opened. Make another to compare them."),
            *new_test,
        )


def _about_progress(study: Study, progress: Progress) -> Iterator[Notice]:
    names = {"language": language_title(progress.language), "count": progress.raters, "wanted": study.ratings_per_clip}
    invite = (_("Invite raters"), reverse("raters", args=[study.challenge.slug]))
    wants_panel = not takes_newcomers(study)
    if wants_panel and not progress.raters and (progress.coverage.left or not progress.coverage.done):
        yield Notice("warn", _("Nobody is rating in %(language)s") % names, "", *invite)
    elif wants_panel and progress.coverage.left and progress.raters < (study.ratings_per_clip or 0):
        detail = _("Each clip wants %(wanted)s ratings from different people. Active raters: %(count)s.") % names
        yield Notice("warn", _("Too few raters in %(language)s") % names, detail, *invite)

    shares = [team.percent for team in progress.by_team.values()]
    if max(shares) - min(shares) >= LAGGING_PERCENT and not study.is_side_by_side:
        detail = _(
            "This follows a late or new submission. Its clips are being mixed in more often until it catches up."
        )
        yield Notice("info", _("A team has fewer ratings than the others in %(language)s") % names, detail)


def _about_audio(study: Study) -> Iterator[Notice]:
    if count := clips_in_preparation(study).count():
        headline = _("Gold clips, traps or other long clips that are being made: %(count)s") % {"count": count}
        if "default" in served_queues():
            yield Notice("info", headline, _("A rater who reaches one waits until it is ready."))
        else:
            yield Notice("warn", headline, _("No worker is running, so a rater who reaches one cannot go on."))


def _about_absentees(overview: Overview) -> Iterator[Notice]:
    """Work is shared evenly, so the study cannot finish while someone who stays away holds a share."""
    study = overview.study
    if study.state != Study.State.OPEN or study.quota or not study.ratings_per_clip or not study.opened_at:
        return
    idle: dict[str, list[Rater]] = defaultdict(list)
    for report in overview.raters:
        rater = report.rater
        since = max(study.opened_at, report.effort.last_at or rater.created_at)
        has_share = rater.user_id and not rater.crowd_id and rater.state == Rater.State.ACTIVE
        if has_share and timezone.now() - since > ABSENT_AFTER:
            idle[rater.language].append(rater)
    absent = []
    for language, raters in idle.items():
        loads = workloads(study, raters[0])
        share = even_workload(study, language, loads.values())
        absent += [rater.name for rater in raters if loads.get(rater.pk, share) < share]
    if absent:
        headline = _("No rating for over a day: %(names)s") % {"names": ", ".join(absent[:MOST_RATERS_LISTED])}
        detail = _("A share of the clips is kept for each of them. Pause those who will not come, and others get it.")
        yield Notice("info", headline, detail, _("Raters"), reverse("raters", args=[study.challenge.slug]))


def _about_state(overview: Overview) -> Iterator[Notice]:
    study = overview.study
    if overview.coverage.wanted and not overview.coverage.left:
        yield Notice("good", _("Every clip has its ratings"), _("Close rating when you are content with the panel."))
    elif study.state == Study.State.PAUSED:
        yield Notice("info", _("Rating is paused"), _("Raters keep their place, and go on when you resume."))
    elif study.state == Study.State.DRAFT:
        detail = _("Raters can sign in, but get no clips until you open it.")
        yield Notice("info", _("Rating is not open yet"), detail, _("Settings"), _study_url("study-settings", study))


def _study_url(name: str, study: Study) -> str:
    return reverse(name, args=[study.challenge.slug, study.pk])
