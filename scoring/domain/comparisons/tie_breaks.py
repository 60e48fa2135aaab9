"""Breaking a tie on the leaderboard with a preference test.

Nobody sees a tie-break's answers until its outcome is declared, and that takes every planned answer. So no decision to
stop it, or to exclude a rater from it, can depend on who is winning.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean

from django.db import transaction
from django.utils import timezone

from annotation.domain.assignment.pool import lock_study
from annotation.domain.panel.lifecycle import close_study
from annotation.domain.trials.answers import all_answers, plan_of
from annotation.domain.trials.plans import Design, count_items, create_comparison
from annotation.models import Method, Study
from challenge.common.problems import InputError, Message
from challenge.models import Challenge, Response, Team, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock
from scoring.aggregators.results import Results, Standing
from scoring.aggregators.snapshot import COMPLETE, DECLARED, RUNNING
from scoring.domain.comparison_evidence import COUNTS, shares_a_pair, state_of
from scoring.domain.results_cache import current_results
from scoring.domain.uncertainty import find_ties
from scoring.maths.comparisons.planning import PairPlan, plan_pairs
from scoring.models import TieBreak

QUESTION = "overall"
DECIDING_SECONDS = 15  # to read the conversation and to choose
READING_SECONDS = 10  # of a reply that has no audio
CHECKS = 1.1  # a new study adds about a tenth in gold clips, traps and repeats
SAMPLED_REPLIES = 500


@dataclass(frozen=True)
class Proposal:
    teams: list[Team]  # best first
    ranks: list[int | None]
    languages: list[str]
    trial_seconds: float
    plans: list[PairPlan]


def breakable_ties(results: Results) -> list[list[Standing]]:
    """Teams with no rank range are not tied: it is too early to say."""
    return [tie for tie in find_ties(results) if all(standing.rank_range for standing in tie)]


def propose_tie_break(challenge: Challenge, team_ids: Collection[int], dimension: str = QUESTION) -> Proposal:
    """Refuses teams that are not one of the leaderboard's ties."""
    teams = {team.name: team for team in challenge.teams.all() if team.pk in team_ids}
    ties = breakable_ties(current_results(challenge).results)
    tie = next((each for each in ties if {standing.team for standing in each} == teams.keys()), None)
    if tie is None or len(teams) < len(set(team_ids)):
        raise InputError("These teams are not a statistical tie on the leaderboard as it stands.")
    tied = [teams[standing.team] for standing in tie]
    design = Design(Method.PREFERENCE, tied, [dimension])
    languages = [code for code in challenge.protocol.languages if _has_items(challenge, design, code)]
    seconds = CHECKS * (2 * _reply_seconds(tied) + DECIDING_SECONDS)
    plans = plan_pairs(len(tied), count_items(challenge, design), len(languages), seconds)
    if not plans:
        raise InputError("These teams have fewer than two items in common that can be compared.")
    return Proposal(tied, [standing.rank for standing in tie], languages, seconds, plans)


@transaction.atomic
def start_tie_break(
    challenge: Challenge, proposal: Proposal, raters: int, dimension: str = QUESTION, *, by: User | None = None
) -> TieBreak:
    """`raters` chooses among the proposal's plans. The study is made, but not opened."""
    lock(challenge)
    plan = next((each for each in proposal.plans if each.raters == raters), None)
    if plan is None:
        known = ", ".join(str(each.raters) for each in proposal.plans)
        raise InputError("Choose the plan by its raters for each language: %(known)s.", known=known)
    earlier = list(challenge.tie_breaks.select_related("study"))
    for other in earlier:
        if shares_a_pair(other, {team.pk for team in proposal.teams}) and state_of(other) in (RUNNING, COMPLETE):
            raise InputError("Tie-break %(number)s of these teams is not finished yet.", number=other.number)
    number = len(earlier) + 1
    design = Design(Method.PREFERENCE, proposal.teams, [dimension], plan.items, plan.ratings_per_trial)
    name = f"Tie-break {number}"
    while challenge.studies.filter(name=name).exists():
        name += "′"
    study = create_comparison(challenge, design, name=name, by=by)
    teams = [{"id": t.pk, "name": t.name, "rank": rank} for t, rank in zip(proposal.teams, proposal.ranks, strict=True)]
    message = Message(
        "Started tie-break %(number)s between %(teams)s, with %(count)s answers planned.",
        number=number,
        teams=", ".join(team.name for team in proposal.teams),
        count=plan.answers,
    )
    log_action(challenge, by, "tie-break.started", message)
    return TieBreak.objects.create(challenge=challenge, number=number, study=study, teams=teams, created_by=by)


@transaction.atomic
def declare_outcome(tie_break: TieBreak, *, by: User | None = None) -> None:
    """Closes the study, and keeps the answers that count now. Declaring again changes nothing."""
    study = _locked(tie_break)
    if tie_break.declared_at:
        return
    plan = plan_of(study)
    if not plan.is_complete:
        raise InputError(
            "No outcome is declared before all planned answers are in: there are %(answered)s of %(wanted)s.",
            answered=plan.answered,
            wanted=plan.wanted,
        )
    close_study(study, by=by)
    tie_break.answers = _planned_answers(study)
    tie_break.declared_at, tie_break.lost_trials = timezone.now(), plan.lost_trials
    tie_break.save(update_fields=["answers", "declared_at", "lost_trials"])
    message = Message("Declared the outcome of tie-break %(number)s.", number=tie_break.number)
    log_action(tie_break.challenge, by, "tie-break.declared", message)


@transaction.atomic
def abandon_tie_break(tie_break: TieBreak, *, by: User | None = None) -> None:
    """Closing its study early does the same. It stays on the leaderboard and in releases, with no outcome."""
    study = _locked(tie_break)
    if state_of(tie_break) in (COMPLETE, DECLARED):
        raise InputError("All its answers are in, so it cannot be abandoned.")
    close_study(study, by=by)


def _locked(tie_break: TieBreak) -> Study:
    lock_study(tie_break.study)
    tie_break.refresh_from_db()
    tie_break.study.refresh_from_db()
    return tie_break.study


def _planned_answers(study: Study) -> list[int]:
    """A trial has an answer too many if its rater was excluded, replaced by another, and then restored."""
    seen: Counter[int] = Counter()
    kept = []
    for answer in all_answers(study):
        if answer.state == COUNTS and seen[answer.trial] < (study.ratings_per_clip or 0):
            seen[answer.trial] += 1
            kept.append(answer.id)
    return kept


def _has_items(challenge: Challenge, design: Design, language: str) -> bool:
    return count_items(challenge, Design(design.method, design.teams, design.dimensions, languages=[language])) > 0


def _reply_seconds(teams: list[Team]) -> float:
    replies = Response.objects.filter(team__in=teams, current=True).order_by("item", "team")
    audio = list(replies.values_list("audio", flat=True))
    sample = audio[:: len(audio) // SAMPLED_REPLIES + 1]
    return fmean(max((sound["seconds"] for sound in each.values()), default=READING_SECONDS) for each in sample)
